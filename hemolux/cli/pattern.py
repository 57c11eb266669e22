import sys

import click

from hemolux.api import load_model
from hemolux.assays import get_assay
from hemolux.cli.terminal import tell
from hemolux.errors import InputError
from hemolux.formats.patterns import pattern_rows
from hemolux.formats.study_files import write_rows
from hemolux.learning.settings import LearningSettings
from hemolux.optics.led_array import SPEC_FORMS, parse_led_array
from hemolux.optics.pattern_mapping import map_pattern

CURRENT_LIMIT = LearningSettings.model_fields["max_total_drive"]


@click.command("pattern")
@click.argument("model_name", metavar="MODEL")
@click.option("--leds", metavar="SPEC", help=f"Map the pattern onto this array: {SPEC_FORMS}")
@click.option(
    "--max-total-drive",
    type=click.FloatRange(min=1),
    default=CURRENT_LIMIT.default,
    show_default=True,
    help=f"With --leds. {CURRENT_LIMIT.description}",
)
def command(model_name: str, leds: str | None, max_total_drive: float) -> None:
    """Print the LED pattern of MODEL as CSV. Each exposure is the sum of weight × frame."""
    model = load_model(model_name)
    pattern = model.manifest.pattern
    if pattern is None:
        raise InputError(
            f"{model_name}: this model has no pattern, since it was not trained on LED stacks."
        )
    if any(light.role == "dark" for light in pattern.lights):
        tell("The model was trained with a dark frame subtracted. Subtract it from exposures too.")
    if leds is not None:
        pattern = pattern.of_samples()
        objective_na = get_assay(model.manifest.assay).objective_na(model)
        sources = [(light.na_x, light.na_y, light.wavelength_nm) for light in pattern.lights]
        if objective_na is None or any(None in source for source in sources):
            raise InputError(
                f"{model_name}: to move to another array, a pattern must be trained with na_x, "
                "na_y and wavelength_nm in frames.csv, and objective_na in setup.toml."
            )
        mapped = map_pattern(
            pattern,
            parse_led_array(leds),
            objective_na=objective_na,
            max_total_drive=max_total_drive,
        )
        pattern = mapped.pattern
        factors = ", ".join(f"{factor:.3g}" for factor in mapped.exposure_time_factors)
        tell(
            f"{mapped.summary}\nWith equally bright LEDs, multiply the exposure times by {factors}."
        )
    if model.manifest.card.simulated:
        tell("This pattern comes from simulated data.")
    write_rows(sys.stdout, pattern_rows(pattern))
