"""The libraries that compute cases, behind one interface. In a rehearsal, the peers are on the CPU."""

import importlib
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from gpu_trial.agreement import Values
from gpu_trial.cases.case import Case, Input
from gpu_trial.journal import REHEARSING
from gpu_trial.pinned import pinned_copy

PEERS = ["torch", "cupy", "jax"]


class Contender:
    """NumPy, which takes CuPy's forms of the cases. The others override what they do differently."""

    form = "cupy"
    module = "numpy"

    def __init__(self) -> None:
        self.xp: Any = importlib.import_module(self.module)

    def put(self, values: Values) -> Any:
        return np.array(values)

    def get(self, x: Any) -> Values:
        return np.asarray(x)

    def cast(self, x: Any, dtype: str) -> Any:
        return x.astype(getattr(self.xp, dtype))

    def wait(self, result: Any) -> None:
        """Returns once `result` has been computed."""

    def release(self) -> None:
        """Gives the driver back the memory that no array holds."""

    def compiled(self, function: Callable[..., Any], case: Case) -> Callable[..., Any]:
        return function

    def function(self, case: Case) -> Callable[..., Any] | None:
        form = case.forms.get(self.form, case.forms["ndium"])
        return form and self.compiled(partial(form, self.xp), case)

    def argument(self, wanted: Input) -> Any:
        if wanted.memory != "device":
            return (pinned_copy if wanted.memory == "pinned" else np.array)(wanted.values())
        x = self.put(wanted.values())
        return self.cast(x, "bfloat16") if wanted.dtype == "bfloat16" else x

    def results(self, result: Any) -> list[Values]:
        """On the host, with `bfloat16` widened."""
        parts = result if isinstance(result, tuple) else [result]
        parts = [self.cast(x, "float32") if "bfloat16" in str(x.dtype) else x for x in parts]
        return [x if isinstance(x, np.ndarray) else self.get(x) for x in parts]


class Ndium(Contender):
    form = module = "ndium"

    def __init__(self, device: str = "cuda:0") -> None:
        super().__init__()
        self.device = self.xp.Device(device)

    def put(self, values: Values) -> Any:
        return self.xp.asarray(values, device=self.device, copy=True)

    def get(self, x: Any) -> Values:
        return np.asarray(x.to_device("cpu"))

    def wait(self, result: Any) -> None:
        self.device.synchronize()

    def release(self) -> None:
        self.xp.cuda.trim(self.device)

    def compiled(self, function: Callable[..., Any], case: Case) -> Callable[..., Any]:
        return self.xp.fuse(lambda *arrays: function(*arrays)) if case.fused else function


class Torch(Contender):
    form = module = "torch"

    def __init__(self) -> None:
        super().__init__()
        self.xp.backends.cuda.matmul.allow_tf32 = self.xp.backends.cudnn.allow_tf32 = False

    def put(self, values: Values) -> Any:
        return self.xp.from_numpy(values).to("cpu" if REHEARSING else "cuda", copy=True)

    def get(self, x: Any) -> Values:
        return np.asarray(x.detach().resolve_conj().cpu().numpy())

    def cast(self, x: Any, dtype: str) -> Any:
        return x.to(getattr(self.xp, dtype))

    def wait(self, result: Any) -> None:
        if not REHEARSING:
            self.xp.cuda.synchronize()

    def release(self) -> None:
        self.xp.cuda.empty_cache()


class Cupy(Contender):
    form = module = "cupy"

    def put(self, values: Values) -> Any:
        return self.xp.asarray(values)

    def get(self, x: Any) -> Values:
        return np.asarray(self.xp.asnumpy(x))

    def wait(self, result: Any) -> None:
        self.xp.cuda.runtime.deviceSynchronize()

    def release(self) -> None:
        self.xp.get_default_memory_pool().free_all_blocks()

    def compiled(self, function: Callable[..., Any], case: Case) -> Callable[..., Any]:
        return (
            self.xp.fuse(kernel_name="fused")(lambda *arrays: function(*arrays)) if case.fused else function
        )


class Jax(Contender):
    form, module = "jax", "jax.numpy"

    def __init__(self) -> None:
        self.jax: Any = importlib.import_module("jax")
        self.jax.config.update("jax_enable_x64", True)
        self.jax.config.update("jax_default_matmul_precision", "highest")
        if REHEARSING:
            self.jax.config.update("jax_platforms", "cpu")
        super().__init__()
        self.device = self.jax.devices("cpu" if REHEARSING else "gpu")[0]

    def put(self, values: Values) -> Any:
        return self.jax.device_put(values, self.device)

    def wait(self, result: Any) -> None:
        self.jax.block_until_ready(result)

    def compiled(self, function: Callable[..., Any], case: Case) -> Callable[..., Any]:
        return self.jax.jit(function) if case.traceable else function


BY_NAME: dict[str, Callable[[], Contender]] = {
    "ndium": Ndium,
    "torch": Torch,
    "cupy": Cupy,
    "jax": Jax,
    "numpy": Contender,
}
