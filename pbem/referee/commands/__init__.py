"""The commands. Importing a module declares its own, and HELP lists them in this order."""

from pbem.referee.commands import queries, starting, playing, calling_off  # noqa: F401, I001
from pbem.referee.commands import standing_orders, hosting, personal, changing  # noqa: F401
from pbem.referee.commands import moderating, disputes, inspecting  # noqa: F401
