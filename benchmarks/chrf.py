"""chrF (Popović, 2015): how much of one text survives in another, from 0 to 100."""

from collections import Counter
from statistics import fmean

ORDER = 6
RECALL_WEIGHT = 2**2


def chrf(hypothesis: str, reference: str) -> float:
    """sacreBLEU's sentence score at its defaults, without the dependencies that it brings."""
    precisions, recalls = [], []
    for length in range(1, ORDER + 1):
        got, wanted = _ngrams(hypothesis, length), _ngrams(reference, length)
        if got and wanted:
            shared = (got & wanted).total()
            precisions.append(shared / got.total())
            recalls.append(shared / wanted.total())
    if not any(precisions):
        return 0.0
    precision, recall = fmean(precisions), fmean(recalls)
    return 100 * (1 + RECALL_WEIGHT) * precision * recall / (RECALL_WEIGHT * precision + recall)


def _ngrams(text: str, length: int) -> Counter[str]:
    letters = "".join(text.split())
    return Counter(letters[start : start + length] for start in range(len(letters) - length + 1))
