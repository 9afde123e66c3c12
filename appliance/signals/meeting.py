"""Finding each person's signals in a meeting: from their own sensors, or from the mix of all the sound."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from appliance.signals.streams import OF_SOUND, Rows, SeatSignals, Signal, SignalSource


@dataclass(frozen=True)
class MeetingSignals:
    seats: Mapping[int, SignalSource]
    """What the own sensors of each person in the recording give, in their order round the table."""
    mix: SignalSource = field(default_factory=SeatSignals)
    without_microphone: Collection[int] = ()
    """Those of `seats` who have no microphone of their own."""
    merged: Mapping[int, int] = field(default_factory=dict)
    """From each seat that was merged away on the page to the seat that remains."""

    def sensor_seat(self, seat: int, name: Signal) -> int | None:
        """Which of `seats` has this person's signal, or None if no sensor of their own gives it."""
        own = [seat, *(gone for gone, kept in self.merged.items() if kept == seat)]
        own = [each for each in own if each in self.seats]
        if name in OF_SOUND:
            own = [each for each in own if each not in self.without_microphone]
            # Someone who was merged from two microphones may have spoken into either.
            return own[0] if len(own) == 1 else None
        if len(own) > 1:
            own = [each for each in own if self.seats[each].get(name) is not None]
        return own[0] if own else None

    def of(self, seat: int, name: Signal) -> Rows | None:
        """A person's signal. The sound of someone without one microphone of their own is the mix."""
        own = self.sensor_seat(seat, name)
        return (self.mix if own is None else self.seats[own]).get(name)


ReadSignals = Callable[[], MeetingSignals]
"""Opens a meeting's sensors. It is called only if a model needs them."""
