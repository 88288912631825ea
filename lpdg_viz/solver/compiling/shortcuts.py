"""Patches that make numba compile faster, for a child process that only fills the cache.

numba optimises each helper in three passes and makes machine code of it, then does all that again in each function
that the helper is linked into. Here helpers are only tidied, and a kernel is optimised once, with all that it calls.
This leans on numba's internals. If a release breaks it, the child fails and its parent compiles in the usual way.
"""

import sys
from typing import Any

import llvmlite.binding as llvm
from numba.core import codegen, cpu, types
from numba.core.registry import cpu_target

_WRAPPER = "_ZN7cpython8lpdg_viz"  # the prefix of the symbol through which Python calls a kernel


class _Library(codegen.JITCodeLibrary):
    is_kernel = True  # true of every library that is loaded from the cache

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = str(self.codegen.target_data)

    def _optimize_final_module(self) -> None:
        self.is_kernel = any(function.name.startswith(_WRAPPER) for function in self._final_module.functions)
        if self.is_kernel:
            return super()._optimize_final_module()
        self.codegen.tidy(self._final_module)

    def _finalize_final_module(self) -> None:
        if self.is_kernel:
            super()._finalize_final_module()
        self._finalized = True

    def never_called(self) -> Any:
        self._ensure_finalized()
        return [].clear  # numba tells functions apart by a built-in callable of their own


class _Codegen(codegen.JITCPUCodegen):
    _library_class = _Library

    def tidy(self, module: Any) -> None:
        passes = llvm.create_new_module_pass_manager()
        passes.add_always_inliner_pass()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, self._pass_builder())


def take_shortcuts() -> None:
    """Patch numba in this process. Afterwards, what it compiles can be cached but not called here."""
    # numba looks for SciPy's BLAS, which takes half a second to import. No kernel uses it.
    sys.modules["scipy.linalg.cython_blas"] = None  # type: ignore[assignment]
    cpu_target.target_context.refresh()
    del sys.modules["scipy.linalg.cython_blas"]
    cpu_target.target_context.codegen().__class__ = _Codegen
    cpu.CPUContext.get_executable = lambda _context, library, *_: library.never_called()
    types.Function.get_call_type = _memoised(types.Function.get_call_type)  # type: ignore[method-assign]


def _memoised(resolve: Any) -> Any:
    """Memoise type resolution, in which numba tries dozens of definitions for each operator in each round."""
    known: dict[Any, Any] = {}

    def get_call_type(function: Any, context: Any, arguments: Any, named: Any) -> Any:
        if named:
            return resolve(function, context, arguments, named)
        if (key := (function, *arguments)) not in known:
            known[key] = resolve(function, context, arguments, named)
        return known[key]

    return get_call_type
