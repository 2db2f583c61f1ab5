"""The map from a classifier's scores to probabilities that can be taken at face value."""

from dataclasses import dataclass

from workbench.core.options import ScoreKind


@dataclass(frozen=True)
class Recalibration:
    """Two classes have a slope and an intercept, and more have a temperature."""

    score_kind: ScoreKind  # of the scores that it takes
    slope: float = 1
    intercept: float = 0
    temperature: float | None = None
    # A probability of 0 or 1 has no logit. If the fit met one, all are held within these.
    limits: tuple[float, float] = (0, 1)

    @property
    def parameters(self) -> dict[str, float]:
        if self.temperature is None:
            return {"slope": self.slope, "intercept": self.intercept}
        return {"temperature": self.temperature}

    def formula(self, digits: int | None = None) -> str:
        """Returns the new probability in terms of the old score, with so many significant digits or else with all."""

        def number(value: float) -> str:
            return repr(value) if digits is None else f"{value:.{digits}g}"

        score = "score" if self.temperature is None else "scores"
        if self.limits != (0, 1):
            score = f"clip({score}, {self.limits[0]!r}, {self.limits[1]!r})"
        if self.score_kind is ScoreKind.PROBABILITY:
            score = f"logit({score})" if self.temperature is None else f"log({score})"
        if self.temperature is not None:
            return f"softmax({score} / {number(self.temperature)})"
        sign = "-" if self.intercept < 0 else "+"
        return f"sigmoid({number(self.slope)} * {score} {sign} {number(abs(self.intercept))})"
