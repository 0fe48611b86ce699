from dealerd_services.cli.main import main

main()
