"""LED boards on a pseudo-terminal, with the replies, errors and silences of their firmware."""

import json
import os
import re
import select
import threading
import tty

import numpy as np

TERMINATOR = "-==-\n"


class Board:
    """`output` is LEDs × channels. While `is_mute`, it obeys but holds its replies back."""

    banner = ""

    def __init__(self, leds, channels):
        self.output = np.zeros((leds, channels), int)
        self.commands = []
        self.is_mute = False
        self._held = ""

    def __enter__(self):
        self._own_end, self._far_end = os.openpty()
        tty.setraw(self._far_end)
        self.port = os.ttyname(self._far_end)
        self._is_open = True
        self._thread = threading.Thread(target=self._serve)
        self._thread.start()
        return self

    def __exit__(self, *exception):
        self.unplug()
        os.close(self._far_end)

    def unplug(self):
        if self._is_open:
            self._is_open = False
            self._thread.join()
            os.close(self._own_end)

    @property
    def levels(self):
        return self.output.T.ravel()

    def say(self, text):
        os.write(self._own_end, text.encode())

    def lines_of(self, written):
        return written.splitlines()

    def _serve(self):
        while self._is_open:
            if select.select([self._own_end], [], [], 0.05)[0]:
                for line in self.lines_of(os.read(self._own_end, 65536).decode()):
                    # The banner comes late, as from a board that restarts when its port opens.
                    self._held += "" if self.commands else self.banner
                    self.commands.append(line)
                    self._held += self.obey(line)
                if not self.is_mute:
                    self.say(self._held)
                    self._held = ""


class IlluminateBoard(Board):
    """A square of LEDs at a pitch of 4 mm."""

    banner = "=== illuminate LED Array Controller ===\nType 'help' for commands\n" + TERMINATOR

    def __init__(self, version, *, side=9, channels=3, limit_a=8):
        super().__init__(side**2, channels)
        self.version, self._side, self._limit_a = version, side, limit_a
        self.refuses = None
        self._colour, self._brightness = np.full(channels, 255), 10
        self._auto_clear, self._distance_mm = True, 60
        self._is_scaled_by_angle = version != "1.19"
        self._is_shuttered = self._is_new = version == "2.32"

    def lines_of(self, written):
        return written.splitlines()[: None if self._is_new else 1]

    def obey(self, line):
        name, *words = line.split(".")
        assert len(line) < 64, "a line must fit one USB packet"
        assert not any(re.match(r"0\d", word) for word in words), "a leading zero is octal"
        absent = {"1.19": "pprops ssc gs cos", "1.32": "pprops ssc gs", "2.32": "pp"}[self.version]
        handler = name not in absent.split() and getattr(self, f"_do_{name}", None)
        if not handler:
            unknown = f"Command [{name}] is not implemented yet.{TERMINATOR}"
            return "ERROR[16]: Invalid command.\n" if self._is_new else unknown
        if name == self.refuses or (name in ("sc", "ssc") and len(self._colour) == 1):
            bad = f"ERROR (LedArray::{name}): Invalid argument\n{TERMINATOR}"
            return "ERROR[8]: Invalid argument.\n" if self._is_new else bad
        return (handler(*map(int, words)) or "") + TERMINATOR

    def _do_version(self):
        return f"{self.version}\n"

    def _do_machine(self):
        pass

    def _do_x(self):
        self.output[:] = 0

    def _do_ac(self, on):
        self._auto_clear = on
        return f"AC.{on}\n"

    def _do_cos(self, on):
        self._is_scaled_by_angle = on

    def _do_gs(self, on):
        self._is_shuttered = not on

    def _do_sad(self, distance_mm):
        self._distance_mm = distance_mm
        return f"DZ.{distance_mm}\n"

    def _do_sb(self, brightness):
        self._brightness = brightness % 256
        return f"SB.{self._brightness}\n"

    def _do_sc(self, *colour):
        self._colour = np.array(colour)
        if self.version != "1.19":
            self._colour = np.round(self._colour * 255 / max(colour)).astype(int)
        return "CO.{}.{}.{}\n".format(*self._colour)

    def _do_ssc(self, channel, level):
        self._colour, self._brightness = self._colour * self._brightness // 255, 255
        self._colour[channel] = level
        return "CO.{}.{}.{}\n".format(*self._colour)

    def _do_l(self, *leds):
        wanted = self.output * (not self._auto_clear)
        share = 0 if self._is_shuttered else 0.5 if self._is_scaled_by_angle else 1
        wanted[list(leds) or [0]] = self._colour * self._brightness // 255 * share
        if (current_a := wanted.sum() / 255 * 0.02) > self._limit_a:
            return f"Current output ({current_a:.2f}) exceeds maximum current output\n"
        self.output[:] = wanted
        return None

    def _do_pp(self):
        reported = {"r": 480, "g": 530, "b": 625} if len(self._colour) == 3 else {"g": 530}
        wavelengths = (
            {"color_channel_center_wavelengths_nm": reported}
            if self._is_new
            else {"color_channel_center_wavelengths": {c: nm / 1000 for c, nm in reported.items()}}
        )
        counts = {"led_count": len(self.output), "color_channel_count": len(self._colour)}
        return json.dumps(counts | wavelengths, indent=1)

    _do_pprops = _do_pp

    def _do_pledpos(self, first, end):
        middle = (self._side - 1) / 2
        rows = (
            f'"{led}": [{4 * (led % self._side - middle):.2f}, '
            f"{4 * (led // self._side - middle):.2f}, {self._distance_mm:.2f}]"
            for led in range(first, end)
        )
        return '{\n"led_position_list_cartesian": {\n' + ",\n".join(rows) + "\n}\n}"


class OpenUc2Board(Board):
    banner = "rst:0x1 (POWERON_RESET),boot:0x13\n"

    def __init__(self, *, is_old=False):
        super().__init__(64, 3)
        self._is_old = is_old

    def overheat(self):
        self.output[:] = 0
        self.say(_framed({"error": "LEDs switched off to protect them"}))

    def obey(self, line):
        assert len(line) < 8192
        request = json.loads(line)
        if request["task"] == "/ledarr_get":
            return _framed({"led": {"isOn": bool(self.output.any()), "count": 64}})
        led, qid = request["led"], request["qid"]
        if ("LEDArrMode" in led) != self._is_old:
            return _framed({"return": -1})
        if led.get("action") == "off" or led.get("LEDArrMode") == 3:
            self.output[:] = 0
        elif led.get("action") == "single":
            self.output[led["ledIndex"]] = [led[colour] for colour in "rgb"]
        elif led.get("LEDArrMode") == 0:
            for one in led["led_array"]:
                self.output[one["id"]] = [one[colour] for colour in "rgb"]
        return _framed({"qid": qid, "state": "done"}, {"return": qid})


def _framed(*messages):
    return "".join(f"[I][led.cpp] log\r\n++\r\n{json.dumps(each)}\r\n--\r\n" for each in messages)


class HomeBuiltBoard(Board):
    """Takes "SET channel level" with levels to 1023, and "CLEAR". It echoes before it answers."""

    def __init__(self):
        super().__init__(4, 1)

    def obey(self, line):
        name, *numbers = line.split()
        if name == "CLEAR":
            self.output[:] = 0
        elif name == "SET" and int(numbers[0]) < len(self.output):
            self.output[int(numbers[0])] = int(numbers[1])
        else:
            return f"{line}\r\nERR no such channel\r\n"
        return f"{line}\r\nOK\r\n"
