"""Keeps the heap of a long-running process small."""

import ctypes

_M_ARENA_MAX = -8  # from glibc's malloc.h


def share_heap_between_threads() -> None:
    """Stop glibc from giving each new thread its own arena. Elsewhere, do nothing.

    Threads that hold the GIL never allocate concurrently, and one arena reuses freed memory.
    """
    libc = ctypes.CDLL(None)
    if hasattr(libc, "gnu_get_libc_version"):
        libc.mallopt(_M_ARENA_MAX, 1)


def release_free_memory() -> None:
    """Release the heap pages that glibc keeps after large temporaries. Elsewhere, do nothing."""
    malloc_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)
    if malloc_trim is not None:
        malloc_trim(0)
