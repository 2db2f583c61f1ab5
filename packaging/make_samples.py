"""Remake the bundled samples under resources/samples/."""

from pathlib import Path

from sample_makers.detection import write_detection_sample
from sample_makers.pixels import write_pixel_samples
from sample_makers.previews import write_previews
from sample_makers.sign_classifiers import write_sign_sample
from sample_makers.tables import write_table_samples
from threadpoolctl import threadpool_limits

SAMPLES = Path(__file__).resolve().parent.parent / "resources" / "samples"


def main() -> None:
    # With one thread, sums are taken in the same order whatever the number of cores.
    with threadpool_limits(limits=1):
        write_table_samples(SAMPLES)
        write_detection_sample(SAMPLES / "detection")
        write_pixel_samples(SAMPLES)
        write_sign_sample(SAMPLES / "multiclass")
        write_previews(SAMPLES)
    print(f"Wrote {SAMPLES}")


if __name__ == "__main__":
    main()
