"""The names of the sensors, and the class of each.

Settings validation imports this module in every command, so the classes are imported lazily.
"""

from enum import StrEnum

lazy from tactful.assistant.activity.sensors.activitywatch import ActivityWatchSensor
lazy from tactful.assistant.activity.sensors.base import Sensor, SensorConfig
lazy from tactful.assistant.activity.sensors.shell import ShellSensor
lazy from tactful.assistant.activity.sensors.tmux import TmuxSensor
lazy from tactful.assistant.activity.sensors.x11 import X11Sensor


class SensorName(StrEnum):
    """The values of the `sensors` setting."""

    TMUX = "tmux"
    SHELL = "shell"
    X11 = "x11"
    ACTIVITYWATCH = "activitywatch"


SENSOR_NAMES: tuple[str, ...] = tuple(name.value for name in SensorName)


def create_sensor(name: SensorName, config: SensorConfig) -> Sensor:
    """Create the sensor `name`. A sensor connects to nothing until its first reading."""
    match name:
        case SensorName.TMUX:
            return TmuxSensor(config.environ)
        case SensorName.SHELL:
            return ShellSensor(config.state_directory)
        case SensorName.X11:
            return X11Sensor(config.environ)
        case SensorName.ACTIVITYWATCH:
            return ActivityWatchSensor(config.activitywatch_url)
