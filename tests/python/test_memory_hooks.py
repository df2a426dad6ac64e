"""CuPy's memory hooks."""

import threading

import pytest

import clarray as cp
from clarray.cuda import MemoryHook

METHODS = [
    f"{what}_{when}process" for what in ("alloc", "malloc", "free") for when in ("pre", "post")
]


class Log(MemoryHook):
    def __init__(self, name="Log"):
        self.name, self.calls = name, []
        for method in METHODS:
            setattr(self, method, lambda method=method, **it: self.calls.append((method, it)))

    def methods(self):
        return [method for method, _ in self.calls]

    def addresses(self, method):
        return sorted(details["mem_ptr"] for name, details in self.calls if name == method)

    def total(self, method):
        return sum(details["mem_size"] for name, details in self.calls if name == method)


@pytest.fixture(autouse=True)
def pool(pool):
    pool.free_all_blocks()
    return pool


def test_the_calls_come_in_cupys_order_and_a_reused_block_needs_no_alloc():
    with Log() as log:
        a = cp.empty(1000, "uint8")
        address, view = a.data.ptr, a[1:]
        del a, view
        cp.empty(900, "uint8")
    block = {"device_id": 0, "mem_size": 1024}
    owned = block | {"mem_ptr": address, "pmem_id": address}
    assert log.calls[:7] == [
        ("malloc_preprocess", block | {"size": 1000}),
        ("alloc_preprocess", block),
        ("alloc_postprocess", block | {"mem_ptr": address}),
        ("malloc_postprocess", owned | {"size": 1000}),
        ("free_preprocess", owned),
        ("free_postprocess", owned),
        ("malloc_preprocess", block | {"size": 900}),
    ]
    assert log.methods()[7:] == ["malloc_postprocess", "free_preprocess", "free_postprocess"]


def test_the_totals_agree_with_the_pool_and_results_are_unchanged(pool):
    a = cp.arange(100_000, dtype="float32")
    expected = ((a + 1) * (a - 1)).tolist()
    pool.free_all_blocks()
    used, total = pool.used_bytes(), pool.total_bytes()
    with Log() as log:
        result = (a + 1) * (a - 1)
    assert log.total("malloc_preprocess") - log.total("free_preprocess") == pool.used_bytes() - used
    assert log.total("alloc_preprocess") == pool.total_bytes() - total > 0
    assert result.tolist() == expected


def test_hooks_nest_and_see_only_their_own_block_and_thread():
    with Log("outer") as outer:
        with pytest.raises(KeyError, match="outer"), Log("outer"):
            pass
        cp.empty(1)
        with Log("inner") as inner:
            kept = cp.empty(1)
            thread = threading.Thread(target=cp.empty, args=(1,))
            thread.start()
            thread.join()
    del kept
    cp.empty(1)
    assert inner.methods() == ["malloc_preprocess", "malloc_postprocess"]
    assert outer.methods().count("malloc_preprocess") == 2


def test_a_hook_may_use_arrays_and_may_raise(pool):
    class Limit(MemoryHook):
        def malloc_preprocess(self, size, **details):
            if cp.asarray(size) > 100:
                raise MemoryError("too large")

    used = pool.used_bytes()
    with Log() as log, Limit():
        cp.empty(10, "uint8")
        for _ in range(2):
            with pytest.raises(MemoryError, match="too large"):
                cp.empty(101, "uint8")
    assert pool.used_bytes() == used
    assert log.addresses("free_postprocess") == log.addresses("malloc_postprocess")


def test_a_hook_hears_of_a_request_that_the_pool_refuses(pool):
    pool.set_limit(pool.used_bytes() + 1024)
    with Log() as log, pytest.raises(cp.OutOfMemoryError):
        cp.empty(2048, "uint8")
    request = {"device_id": 0, "size": 2048, "mem_size": 2048}
    assert log.calls == [
        ("malloc_preprocess", request),
        ("malloc_postprocess", request | {"mem_ptr": 0, "pmem_id": 0}),
    ]


def test_an_array_that_goes_during_a_callback_is_reported():
    """The garbage collector may run in any of them."""
    cache = [cp.empty(1)]
    address = cache[0].data.ptr

    class Evict(MemoryHook):
        def malloc_preprocess(self, **details):
            cache.clear()

    with Log() as log, Evict():
        _kept = cp.empty(1)
    assert log.addresses("free_postprocess") == [address]


def test_an_input_is_reported_free_though_an_output_is_to_be_recomputed_from_it():
    gamma = cp.full(4, 1.5, "f")
    xs = [cp.full((4, 4, 128, 128), 1, "f") for _ in range(6)]
    _ys = [cp.nn.batch_norm(x, gamma, gamma)[0] for x in xs]
    addresses = {x.data.ptr for x in xs}
    with Log() as log:
        xs.clear()
    assert addresses <= set(log.addresses("free_postprocess"))
