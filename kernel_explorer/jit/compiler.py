"""All that needs numba: compiling a loop, and turning it into bytes and back.

numba's own cache is not used. It prepares the whole compiler before it loads anything, and its files cannot be
moved to another folder or processor.
"""

import pickle
import threading
from typing import Any, get_args

import llvmlite.binding
import numba
from numba.core import event, serialize
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys
from numba.extending import register_jitable, typeof_impl

from kernel_explorer.cancellation import Cancelled, checkpoint
from kernel_explorer.jit import cache
from kernel_explorer.jit.declarations import DeclaredLoop, helpers

_registered: set[Any] = set()  # the helpers that numba knows

typeof_impl.register(DeclaredLoop)(lambda loop, _: numba.typeof(loop.compiled))  # so that loops can call earlier ones


def load(loop: DeclaredLoop) -> bool:
    """Returns whether the cache holds the loop in a form that can run here."""
    if (content := cache.read(loop)) is None:
        return False
    version, features, parts = pickle.loads(content)
    if version != numba.__version__ or not features <= _instructions(_host_features()):
        return False
    dispatcher = _dispatcher(loop)
    with global_compiler_lock:
        rtsys.initialize(dispatcher.targetctx)
        result = CompileResult._rebuild(dispatcher.targetctx, *pickle.loads(parts))
        dispatcher.targetctx.insert_user_function(result.entry_point, result.fndesc, [result.library])
        dispatcher.add_overload(result)
    dispatcher.disable_compile()
    loop.compiled = dispatcher
    return True


def compile_and_save(loop: DeclaredLoop) -> bool:
    """The loop is compiled in any case. Returns whether it could be saved."""
    for callee in loop.callees():
        if callee.compiled is None and not load(callee):
            compile_and_save(callee)
    for function in [each for each in helpers if each not in _registered]:
        register_jitable(**_for_numba(helpers[function]))(function)
        _registered.add(function)
    dispatcher = _dispatcher(loop)
    try:
        with event.install_listener("numba:compile", _Checkpoints()):
            dispatcher.compile(_argument_types(loop))
    except _CalledOff:
        raise Cancelled from None
    dispatcher.disable_compile()
    loop.compiled = dispatcher
    (result,) = dispatcher.overloads.values()
    if result.library.has_dynamic_globals:  # addresses that hold only in this process
        return False
    _, _, features = result.codegen.magic_tuple()
    content = numba.__version__, _instructions(features), serialize.dumps(result._reduce())
    return cache.write(loop, pickle.dumps(content))


class _CalledOff(BaseException):
    """numba would take an Exception for a fault in the loop."""


class _Checkpoints(event.Listener):
    """numba announces each function that it is about to compile, and there this thread may be cancelled."""

    def __init__(self) -> None:
        self.thread = threading.get_ident()

    def on_start(self, announcement: Any) -> None:
        try:
            if threading.get_ident() == self.thread:
                checkpoint()
        except Cancelled:
            raise _CalledOff from None

    def on_end(self, announcement: Any) -> None:
        pass


def _dispatcher(loop: DeclaredLoop) -> Any:
    return numba.njit(**_for_numba(loop.options))(loop.function)


def _for_numba(options: dict[str, Any]) -> dict[str, Any]:
    return options | {"fastmath": set(options["fastmath"])}


def _argument_types(loop: DeclaredLoop) -> Any:
    """numba's types for a signature in our own source. numba reads its notation in the same way."""
    names = dict(vars(numba.types))
    for name, named_tuple in loop.records().items():
        fields = [eval(get_args(each)[1], names) for each in named_tuple.__annotations__.values()]
        names[name] = numba.types.BaseTuple.from_types(fields, named_tuple)
    return eval(loop.signature, names)


def _host_features() -> str:
    try:
        return str(llvmlite.binding.get_host_cpu_features().flatten())
    except RuntimeError:  # LLVM cannot tell, and numba then uses none
        return ""


def _instructions(features: str) -> set[str]:
    """The sets of instructions that LLVM's notation switches on, as in "+avx2,-avx512f"."""
    return {each for each in features.split(",") if each.startswith("+")}
