"""The desk's child process. It reads one JSON line of requests at a time, and answers in lines:

{}                              still working
{"number": 0, "texts": [...]}   a result
{"number": 1, "error": "..."}   a failure of that request alone
{"fatal": "MemoryError"}        its last words
"""

import json
import os
import sys
import threading
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue

from pbem.translate.request import Request, TranslationError
from pbem.translate.shelf import Shelf
from pbem.translate.tuning import Tuning

NICENESS = 10


def main(folder: Path, memory_mb: int) -> None:
    _give_way()
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # whatever a library prints must not reach the desk
    orders: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(orders,), daemon=True).start()

    def say(**answer: object) -> None:
        print(json.dumps(answer), file=answers, flush=True)

    try:
        from pbem.translate.engine import Engine

        engine = Engine(Shelf(folder), memory_mb, Tuning(), on_progress=say)
        while True:
            requests = [Request(text, tuple(path)) for text, path in json.loads(orders.get())]
            for number, result in engine.translate(requests):
                if isinstance(result, TranslationError):
                    say(number=number, error=str(result))
                else:
                    say(number=number, texts=result)
    except BaseException as error:
        # Only its kind: the message or a traceback could put a player's words in the log.
        say(fatal=str(error) if isinstance(error, ImportError) else type(error).__name__)
    finally:
        os._exit(1)


def _give_way() -> None:
    """When the processor or the memory runs short, the daemon comes first."""
    os.nice(NICENESS)
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")


def _listen(orders: SimpleQueue[bytes]) -> None:
    """The pipe closes however the parent ends, and that ends this process even in mid-batch."""
    for line in sys.stdin.buffer:
        orders.put(line)
    os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
