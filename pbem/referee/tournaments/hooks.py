"""Where tournaments join the referee. Importing this declares their commands and adds the hooks."""

from pbem.referee import act
from pbem.referee.commands import catalogue, situation, slots
from pbem.referee.inbound import bounces, placing
from pbem.referee.outbound import compose
from pbem.referee.tournaments import addressing, entering, mail, opening

from pbem.referee.tournaments import organising  # noqa: F401  # isort: skip

on_person_lost = entering.on_person_lost

bounces.OTHER_RESENDERS.append(mail.on_mail_bounced)
placing.OTHER_PLACES.append(addressing.place)
situation.OTHER_POSITIONS.append(addressing.position_of)
slots.OTHER_OPTIONS.append(opening.tournament_options)
act.ROUTERS.append(addressing.route)
catalogue.WARNINGS.append(addressing.warnings_for)
compose.OTHER_COMPOSERS.append(mail.compose)
