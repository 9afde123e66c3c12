"""The CUDA driver calls that TensorRT needs from its caller."""

import weakref
from typing import Any

from cuda.bindings import driver

from appliance.inference.engine import BackendError


def call(function: Any, *arguments: Any) -> Any:
    status, *results = function(*arguments)
    if status != driver.CUresult.CUDA_SUCCESS:
        raise BackendError("tensorrt", f"{function.__name__} gave {status.name}")
    return results[0] if results else None


class Gpu:
    """The first GPU, through the primary context that TensorRT uses too."""

    def __init__(self) -> None:
        call(driver.cuInit, 0)
        device = call(driver.cuDeviceGet, 0)
        self._context = call(driver.cuDevicePrimaryCtxRetain, device)
        attribute = driver.CUdevice_attribute
        major = call(
            driver.cuDeviceGetAttribute, attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device
        )
        minor = call(
            driver.cuDeviceGetAttribute, attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device
        )
        name = call(driver.cuDeviceGetName, 128, device).partition(b"\0")[0].decode()
        self.identity = f"{name} sm{major}{minor}"
        self.enter()

    def enter(self) -> None:
        """Make it the calling thread's GPU."""
        call(driver.cuCtxSetCurrent, self._context)


class Stream:
    """A queue of GPU work, with device buffers that are kept from run to run."""

    def __init__(self) -> None:
        self.handle = call(driver.cuStreamCreate, driver.CUstream_flags.CU_STREAM_NON_BLOCKING)
        self._buffers: dict[str, tuple[Any, int]] = {}
        weakref.finalize(self, _release, self.handle, self._buffers).atexit = False

    def buffer(self, name: str, size: int) -> int:
        if name in self._buffers and self._buffers[name][1] < size:
            call(driver.cuMemFree, self._buffers.pop(name)[0])
        if name not in self._buffers:
            self._buffers[name] = call(driver.cuMemAlloc, size), size
        return int(self._buffers[name][0])

    def upload(self, name: str, array: Any) -> int:
        address = self.buffer(name, array.nbytes)
        call(driver.cuMemcpyHtoDAsync, address, array.ctypes.data, array.nbytes, self.handle)
        return address

    def download(self, name: str, array: Any) -> None:
        call(driver.cuMemcpyDtoHAsync, array.ctypes.data, self._buffers[name][0], array.nbytes, self.handle)

    def wait(self) -> None:
        call(driver.cuStreamSynchronize, self.handle)


def _release(handle: Any, buffers: dict[str, tuple[Any, int]]) -> None:
    for address, _ in buffers.values():
        driver.cuMemFree(address)
    driver.cuStreamDestroy(handle)
