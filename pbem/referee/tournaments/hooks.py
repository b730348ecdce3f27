"""Where tournaments join the referee. Importing this declares their commands and adds the hooks."""

from pbem.referee import act
from pbem.referee.commands import catalogue, situation, slots
from pbem.referee.inbound import placing
from pbem.referee.outbound import queueing
from pbem.referee.tables.lifecycle import GameEnded, MailBounced, PersonLost
from pbem.referee.tournaments import addressing, entering, mail, opening, stages

from pbem.referee.tournaments import organising  # noqa: F401  # isort: skip

SUBSCRIPTIONS = (
    (GameEnded, stages.on_game_ended),
    (PersonLost, entering.on_person_lost),
    (MailBounced, mail.on_mail_bounced),
)

placing.OTHER_PLACES.append(addressing.place)
situation.OTHER_POSITIONS.append(addressing.position_of)
slots.OTHER_OPTIONS.append(opening.tournament_options)
act.ROUTERS.append(addressing.route)
catalogue.WARNINGS.append(addressing.warnings_for)
queueing.OTHER_COMPOSERS.append(mail.compose)
