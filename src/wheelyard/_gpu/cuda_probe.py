"""Asks the CUDA driver for the GPU that a program would get, and reports the answer as JSON.

It runs as a script, on each Python that wheels are tested on, so it uses only the standard library.
Its argument is the name of the driver's library, and ``WHEELYARD_REPORT`` names the file to write.
"""

import ctypes
import json
import os
import sys
from pathlib import Path

# The numbers of CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR and _MINOR in cuda.h.
_CAPABILITY_ATTRIBUTES = (75, 76)
_NAME_BYTES = 256


class NoDeviceError(Exception):
    """Says why the driver offers no GPU."""


def _call(driver: ctypes.CDLL, function: str, *arguments: object) -> None:
    status = getattr(driver, function)(*arguments)
    if status:
        name = ctypes.c_char_p()
        driver.cuGetErrorName(status, ctypes.byref(name))
        reason = name.value.decode() if name.value else f"error {status}"
        raise NoDeviceError(f"the driver's {function} gives {reason}")


def _number(driver: ctypes.CDLL, function: str, *arguments: object) -> int:
    """Call a function whose first argument takes the result."""
    result = ctypes.c_int()
    _call(driver, function, ctypes.byref(result), *arguments)
    return result.value


def _describe(driver: ctypes.CDLL) -> dict[str, object]:
    _call(driver, "cuInit", 0)
    device = _number(driver, "cuDeviceGet", 0)
    # A GPU that another job holds exclusively, or has filled, is listed but gives no context.
    _call(driver, "cuDevicePrimaryCtxRetain", ctypes.byref(ctypes.c_void_p()), device)
    name = ctypes.create_string_buffer(_NAME_BYTES)
    _call(driver, "cuDeviceGetName", name, _NAME_BYTES, device)
    capability = [
        _number(driver, "cuDeviceGetAttribute", attribute, device)
        for attribute in _CAPABILITY_ATTRIBUTES
    ]
    major, rest = divmod(_number(driver, "cuDriverGetVersion"), 1000)  # 12090 is CUDA 12.9.
    return {
        "name": name.value.decode(errors="replace"),
        "capability": capability,
        "driver": [major, rest // 10],
    }


def _answer(library: str) -> dict[str, object]:
    try:
        return _describe(ctypes.CDLL(library))
    except (OSError, AttributeError) as error:  # The library is missing, or one of its functions.
        return {"problem": f"NVIDIA's driver cannot be loaded ({error})"}
    except NoDeviceError as error:
        return {"problem": str(error)}


if __name__ == "__main__":
    Path(os.environ["WHEELYARD_REPORT"]).write_text(json.dumps(_answer(sys.argv[1])), "utf-8")
