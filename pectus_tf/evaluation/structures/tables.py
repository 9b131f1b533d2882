"""The scores as Markdown tables."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from pectus_tf.evaluation.metrics import markdown_table, transposed
from pectus_tf.evaluation.structures.scores import Score, correlation, fisher_p, mean, wilcoxon_p
from pectus_tf.structures import PLANES, STRUCTURES, SUPPORTED_IOU

NEAR_SLICES = 10
"""The paper compares boxes only where every method's slice is nearer than this."""


def summary(scores: Sequence[Score]) -> str:
    planes = {p.title(): [s for s in scores if s.structure.plane == p] for p in reversed(PLANES)}
    groups = {"All": scores, **planes}
    return markdown_table({name: _figures(group) for name, group in groups.items() if group})


def by_structure(scores: Sequence[Score]) -> str:
    rows = {
        label: {
            "Found": f"{sum(score.is_found for score in group)} of {len(group)}",
            "Slice error, mm": f"{mean(group, 'error_mm'):.1f}",
            "IoU": f"{mean(group, 'iou'):.2f}",
        }
        for label, group in _grouped(scores).items()
    }
    return markdown_table(transposed(rows))


def absence(whole: Counter[str], parts: Counter[str]) -> str:
    columns = {
        name: {
            "Refused": f"{counts['refused']} of {counts['parts']}",
            "Outside the scan, and reported absent": _share(counts["absent"], counts["outside"]),
            "Outside it, and given a box": _share(counts["invented"], counts["outside"]),
            "Inside it, and given a box": _share(counts["present"], counts["inside"]),
        }
        for name, counts in (("Whole scans", whole), ("Cut to a part", parts))
    }
    return markdown_table(columns)


def comparison(methods: Mapping[str, Sequence[Score]]) -> str:
    """The lists pair up box by box. Each p is against the first method."""
    ours = next(iter(methods.values()))
    is_near = np.all([[s.error_slices < NEAR_SLICES for s in each] for each in methods.values()], 0)
    columns = {}
    for name, scores in methods.items():
        near = [score for score, kept in zip(scores, is_near, strict=True) if kept]
        column = _figures(scores)
        column[f"IoU of the {len(near)} with all slices within 10"] = f"{mean(near, 'iou'):.2f}"
        tests = {
            "Slice error: p": _wilcoxon(scores, ours, "error_mm"),
            "IoU: p": _wilcoxon(scores, ours, "iou"),
            "Slice correlation: p": fisher_p(*_slice_r(scores), *_slice_r(ours)),
        }
        column |= {row: "" if scores is ours else f"{p:.1g}" for row, p in tests.items()}
        groups = _grouped(scores)
        for label, group in groups.items():
            p = _wilcoxon(group, _grouped(ours)[label], "error_mm", len(groups))
            column[f"{label}: slice error, mm"] = f"{mean(group, 'error_mm'):.1f}" + (
                "" if scores is ours else f" (p = {p:.2g})"
            )
        columns[name] = column
    return markdown_table(columns)


def _figures(scores: Sequence[Score]) -> dict[str, str]:
    groups = _grouped(scores).values()
    each_r = [r for group in groups if np.isfinite(r := _slice_r(group)[0])]
    xywh_r = [correlation([score.xywh[:, n] for score in scores]) for n in range(4)]
    supported = sum(mean(group, "iou") >= SUPPORTED_IOU for group in groups)
    return {
        "Boxes found": f"{sum(score.is_found for score in scores)} of {len(scores)}",
        "Mean slice error, mm": f"{mean(scores, 'error_mm'):.1f}",
        "Mean slice error, slices": f"{mean(scores, 'error_slices'):.1f}",
        "Slice correlation, pooled": f"{_slice_r(scores)[0]:.3f}",
        "Slice correlation, median structure": f"{np.median(each_r):.3f}" if each_r else "",
        "Correlation of X, Y, W, H": ", ".join(f"{r:.2f}" for r in xywh_r),
        "Mean IoU": f"{mean(scores, 'iou'):.3f}",
        "Mean IoU, the paper's formula": f"{mean(scores, 'paper_iou'):.3f}",
        f"Structures with IoU of {SUPPORTED_IOU} or more": f"{supported} of {len(groups)}",
    }


def _grouped(scores: Sequence[Score]) -> dict[str, list[Score]]:
    groups = {label: [s for s in scores if s.structure.label == label] for label in STRUCTURES}
    return {label: group for label, group in groups.items() if group}


def _slice_r(scores: Sequence[Score]) -> tuple[float, int]:
    return correlation([s.slices for s in scores]), sum(score.is_found for score in scores)


def _wilcoxon(scores: Sequence[Score], others: Sequence[Score], name: str, tests: int = 1) -> float:
    values, other_values = ([getattr(score, name) for score in each] for each in (scores, others))
    return wilcoxon_p(values, other_values, tests)


def _share(count: int, total: int) -> str:
    return f"{count} of {total} ({count / total:.1%})".replace("%", " %") if total else "none"
