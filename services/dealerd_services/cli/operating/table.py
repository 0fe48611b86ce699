"""`dealerd table`: open and direct cash tables."""

import typer

from dealerd_services.cli.operating.tables import (
    admin_log,
    applying,
    creating,
    directing,
    invitations,
    listing,
)

app = typer.Typer(no_args_is_help=True, help="Create, list and direct cash tables.")

app.command()(creating.create)
app.command()(applying.apply)
app.command("list")(listing.list_tables)
app.command()(listing.show)
app.command("pause")(directing.pause)
app.command("resume")(directing.resume)
app.command("close")(directing.close)
app.command()(directing.reopen)
app.command("pay-out")(directing.pay_out)
app.command()(directing.kick)
app.command()(directing.void)
app.command()(invitations.invite)
app.command()(admin_log.actions)
app.command()(listing.games)
