"""What `series` says of a scan, from its headers alone."""

from dataclasses import asdict
from typing import Any

from pectus_tf.reports.text import indented
from pectus_tf.scans import Source, Unusable

FORMAT = 1


def listing(source: Source, identify: bool) -> dict[str, Any]:
    fields: dict[str, Any] = {"format": FORMAT, "source": source.name}
    fields["breathing"] = source.breathing
    if identify and source.patient:
        fields["patient"] = asdict(source.patient)
    if isinstance(best := source.candidates[0], Unusable):
        fields |= {"reason": best.refusal.reason, "message": best.refusal.message}
    fields["series"] = [
        {
            "rank": None if isinstance(found, Unusable) else place,
            "study_uid": found.series.study_uid,
            "series_uid": found.series.series_uid,
            "description": found.series.description,
            "why": found.series.chosen_because,
        }
        for place, found in enumerate((*source.candidates, *source.passed_over), start=1)
        if found.series
    ]
    return fields


def as_text(fields: dict[str, Any]) -> str:
    lines = []
    if "patient" in fields:
        lines.append("Patient: {name}, id {id}, born {birth_date}".format(**fields["patient"]))
    if "message" in fields:
        lines.append(f"Refused: {fields['message']}")
    elif not fields["series"]:
        lines.append("A NIfTI file")
    for found in fields["series"]:
        mark = {None: "-", 1: "*"}.get(found["rank"], " ")
        lines.append(f"{mark} {found['series_uid']}  {found['description']}".rstrip())
        if found["why"] != fields.get("message"):
            lines.append(f"    {found['why']}")
    breathing = f" ({fields['breathing']})" if fields["breathing"] else ""
    return indented(fields["source"] + breathing, lines)
