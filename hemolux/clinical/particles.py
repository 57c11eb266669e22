"""The result for a flow recording: how many particles of each class, and their shares."""

from collections import Counter

from pydantic import BaseModel, ConfigDict, Field

from hemolux.clinical.intervals import Estimate, share_interval
from hemolux.clinical.result import Call, Coverage, Message, ResultLine, SlideResult, Tally

# Amounts examined. Frames are unvalidated if their model was not validated on their like.
FRAMES = "frames"
DROPPED_FRAMES = "dropped_frames"
UNVALIDATED_FRAMES = "unvalidated_frames"
SECONDS = "seconds"


class ParticleRules(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    least_particles: int = Field(100, ge=1, description="Particles to count for a result")


def particle_result(tally: Tally, rules: ParticleRules) -> SlideResult:
    counts = Counter(tally.unreviewed) + Counter(tally.confirmed)
    classes = sorted(tally.model_classes or counts)
    total = sum(counts[name] for name in classes)
    if not total:
        return SlideResult(Call.INSUFFICIENT, Message("no_recording", "No recording counts yet."))
    name = Message("particles_counted", "Particles counted")
    frames = Message("in_frames", "{frames:,} frames", {"frames": round(tally.examined[FRAMES])})
    lines = [*(_share_line(each, counts[each], total) for each in classes)]
    lines.append(ResultLine(name, total, "", basis=frames))
    if seconds := tally.examined.get(SECONDS):
        rate = Estimate.of_count(total) * (1 / seconds)
        lines.append(ResultLine(Message("particle_rate", "Rate"), rate.value, "/s", rate.interval))

    notes = [Message("uncorrected", "The shares are not corrected for the classifier's errors.")]
    if dropped := round(tally.examined.get(DROPPED_FRAMES, 0)):
        text = "Frames that were dropped, and not examined: {count:,}."
        notes.append(Message("dropped_frames", text, {"count": dropped}))
    call, reason = Call.COUNTED, Message("counted", "The particles were counted by class.")
    if tally.examined.get(UNVALIDATED_FRAMES):
        text = (
            "The model has not been validated on recordings like these. Its classes may be wrong."
        )
        doubt = Message("unvalidated_classes", text)
        if tally.is_read_by_expert:
            notes.insert(0, doubt)
        else:
            call, reason = Call.NEEDS_REVIEW, doubt
    if total < rules.least_particles:
        notes = [reason, *notes] if call == Call.NEEDS_REVIEW else notes
        text = "Too few particles were counted. Record for longer."
        call, reason = Call.INSUFFICIENT, Message("too_few_particles", text)
    coverage = Coverage(name, total, rules.least_particles)
    return SlideResult(call, reason, tuple(lines), coverage, tuple(notes))


def _share_line(name: str, count: int, total: int) -> ResultLine:
    low, high = share_interval(count, total)
    values = {"count": count, "total": total}
    return ResultLine(
        Message(f"share_of_{name}", "{name}", {"name": name}),
        100 * count / total,
        "%",
        (100 * low, 100 * high),
        Message("of_particles", "{count:,} of {total:,} particles", values),
        (name,),
    )
