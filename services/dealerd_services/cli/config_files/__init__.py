"""Tables' and tournaments' settings as an operator writes them, in TOML or as flags."""
