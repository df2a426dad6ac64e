"""The memory pool, running out of memory, and mapping."""

import numpy
import pytest
from numpy.testing import assert_array_equal

import clarray
from clarray import cuda
from python_process import run_code
from simulator import simulated, slow

MEGABYTE = 2**20


def leave_in_cache(megabytes):
    """An array takes its buffer only when something uses it."""
    array = clarray.zeros(megabytes * MEGABYTE, "u1")
    clarray.flush()
    del array


def test_pool_counts_and_frees(pool):
    a = clarray.zeros(2**20, "u1")
    pool.free_all_blocks()
    used = pool.used_bytes()
    del a
    assert (pool.used_bytes(), pool.free_bytes()) == (used - 2**20, 2**20)
    assert pool.n_free_blocks() == 1
    pool.free_all_blocks()
    assert pool.total_bytes() == used - 2**20


def test_too_large_an_array_is_a_memory_error_with_its_size():
    with pytest.raises(cuda.memory.OutOfMemoryError, match=str(2**50)) as error:
        clarray.empty(2**50, "u1")
    assert isinstance(error.value, MemoryError)


def test_pointers_subtract():
    a = clarray.empty((4, 5), "f")
    assert a[2, 1:].data.ptr - a.data.ptr == 44


def test_limit_drops_the_cache_and_then_refuses(pool):
    leave_in_cache(8)
    limit = pool.used_bytes() + 10 * MEGABYTE
    pool.set_limit(size=limit)
    kept = clarray.zeros(6 * MEGABYTE, "u1")
    assert pool.total_bytes() <= pool.get_limit() == limit
    with pytest.raises(MemoryError, match=f"{5 * MEGABYTE} bytes.*limit is {limit}"):
        clarray.empty(5 * MEGABYTE, "u1")
    pool.set_limit()
    assert clarray.empty(5 * MEGABYTE, "u1").data.ptr != kept.data.ptr


def test_garbage_is_collected_before_memory_runs_out(pool):
    pool.set_limit(pool.used_bytes() + 10 * MEGABYTE)
    for _ in range(3):
        cycle = [clarray.empty(8 * MEGABYTE, "u1")]
        cycle.append(cycle)
        del cycle
    assert pool.total_bytes() <= pool.get_limit()


def test_lower_limit_leaves_an_unused_array_usable(pool):
    a = clarray.empty(4 * MEGABYTE, "u1")
    pool.set_limit(MEGABYTE)
    a.fill(1)
    assert a[-3:].tolist() == [1, 1, 1]


def test_limit_as_a_fraction(pool):
    pool.set_limit(fraction=0.5)
    free, total = cuda.runtime.memGetInfo()
    assert (pool.get_limit(), free) == (total // 2, total - pool.total_bytes())


@pytest.mark.parametrize("limit", [{"size": -1}, {"fraction": 1.5}, {"size": 1, "fraction": 1}])
def test_bad_limit_is_refused(pool, limit):
    with pytest.raises(ValueError, match="set_limit"):
        pool.set_limit(**limit)
    assert pool.get_limit() == 0


def test_limit_from_the_environment():
    code = "import clarray; print(clarray.get_default_memory_pool().get_limit())"
    assert run_code(code, CUPY_GPU_MEMORY_LIMIT=4096).stdout == "4096\n"
    quarter = run_code(code, CUPY_GPU_MEMORY_LIMIT="25%", **simulated("radeon"))
    assert int(quarter.stdout) == 64 * MEGABYTE
    assert "not 2GB" in run_code(code, CUPY_GPU_MEMORY_LIMIT="2GB", status=1).stderr


def test_allocators_of_cupy_programs(pool):
    cuda.set_allocator(cuda.MemoryPool().malloc)
    cuda.set_pinned_memory_allocator(cuda.PinnedMemoryPool().malloc)
    before = pool.used_bytes()
    pointer = cuda.get_allocator()(4096)
    assert pool.used_bytes() - before == pointer.mem.size == 4096
    with pytest.raises(NotImplementedError, match="own pool"):
        cuda.set_allocator(print)


def test_cache_follows_the_peak_when_sizes_keep_growing():
    run_code("""
        import clarray
        for megabytes in range(1, 60):
            clarray.zeros(megabytes * 2**20, "u1")[0].get()
        assert clarray.get_default_memory_pool().total_bytes() <= 67 * 2**20
    """)


def test_idle_block_is_lent_and_called_in(pool):
    pool.free_all_blocks()
    start = pool.total_bytes()
    leave_in_cache(16)
    small = clarray.arange(MEGABYTE // 2, dtype="i")
    assert pool.total_bytes() - start == 16 * MEGABYTE
    large = clarray.ones(16 * MEGABYTE, "u1")
    assert pool.total_bytes() - start == 18 * MEGABYTE
    assert_array_equal(small.get(), numpy.arange(MEGABYTE // 2))
    assert large.get().all()


def test_freeing_the_cache_calls_in_loans(pool):
    pool.free_all_blocks()
    leave_in_cache(16)
    small = clarray.arange(MEGABYTE // 2, dtype="i")
    pool.free_all_blocks()
    assert pool.total_bytes() == pool.used_bytes()
    assert_array_equal(small.get(), numpy.arange(MEGABYTE // 2))


@pytest.mark.parametrize(("held_by_others", "count"), [(0, 480), (150, 190)])
def test_loans_never_cost_memory(held_by_others, count):
    code = f"""
        import numpy, clarray, simulator
        simulator.hold_memory({held_by_others} * 2**20)
        clarray.ones(60 * 2**20, "u1")[0].get()
        borrower = clarray.arange(2**19, dtype="i")
        clarray.flush()
        too_small_to_borrow = [clarray.ones(2**19, "u1") for _ in range({count})]
        assert (borrower.get() == numpy.arange(2**19)).all()
        assert all(int(array[-1]) == 1 for array in too_small_to_borrow)
    """
    run_code(code, **simulated("radeon"))


@pytest.mark.parametrize(("held_by_others", "copies"), [(0, 0), (230, 1)])
def test_loop_with_a_loan_settles(held_by_others, copies):
    """Where there is no room for one more block, it goes on moving the borrower instead."""
    code = f"""
        import clarray, simulator
        simulator.hold_memory({held_by_others} * 2**20)

        def new(megabytes):
            array = clarray.ones(megabytes * 2**20, "u1")
            clarray.flush()
            return array

        def calls_in_turn():
            names = "clCreateBuffer", "clEnqueueCopyBuffer"
            before = [simulator.calls(name) for name in names]
            new(20)
            first, borrower = new(4), new(4)
            del first
            new(20)
            return [simulator.calls(name) - count for name, count in zip(names, before)]

        turns = [calls_in_turn() for _ in range(8)]
        assert turns[4:] == 4 * [[0, {copies}]], turns
    """
    run_code(code, **simulated("radeon"))


def test_mapped_array_keeps_no_loan(pool):
    pool.free_all_blocks()
    pool.set_limit(pool.used_bytes() + 80 * MEGABYTE)
    leave_in_cache(16)
    host = clarray.map_to_host(clarray.arange(MEGABYTE // 2, dtype="i"))
    _rest = clarray.ones(76 * MEGABYTE, "u1")
    assert pool.total_bytes() <= pool.get_limit()
    assert_array_equal(host, numpy.arange(MEGABYTE // 2))


@pytest.mark.parametrize("use", ["borrower.get()", "(borrower + 0).get()", "map_to_host(borrower)"])
def test_borrower_keeps_its_value_when_no_block_can_be_had(use):
    code = f"""
        import numpy, pytest, clarray, simulator
        from clarray import map_to_host
        clarray.ones(60 * 2**20, "u1")[0].get()
        borrower = clarray.arange(2**19, dtype="i")
        clarray.flush()
        simulator.hold_memory(255 * 2**20)
        with pytest.raises(MemoryError):
            clarray.ones(70 * 2**20, "u1")[0].get()
        simulator.hold_memory(0)
        assert ({use} == numpy.arange(2**19)).all()
    """
    run_code(code, **simulated("radeon"))


def test_cache_is_given_back_when_the_driver_fails_late(tmp_path):
    code = """
        import clarray, simulator
        simulator.hold_memory(150 * 2**20)
        clarray.ones(60 * 2**18, "f")[0].get()
        assert float(clarray.ones(70 * 2**18, "f")[-1]) == 1
    """
    assert "more memory than the device has" in run_code(code, **simulated("radeon")).stderr


@pytest.mark.parametrize("held_by_others", [0, 200 * MEGABYTE])
def test_smaller_batch_trains_after_memory_ran_out(held_by_others):
    code = f"""
        import numpy, pytest, clarray, simulator
        from training_step import Training
        simulator.hold_memory({held_by_others})
        training, reference = Training(hidden=2000), Training(hidden=2000, device=-1)
        before = training.weights()
        with pytest.raises(MemoryError, match=r"hold \\d+ of the 268435456"):
            training.step(14000)
        numpy.testing.assert_equal(training.weights(), before)
        for _ in range(3):
            assert training.step(50) == pytest.approx(reference.step(50), abs=1e-4)
    """
    run_code(code, **simulated("radeon"))


@pytest.mark.parametrize("steps", [500, slow(10_000)])
def test_memory_stays_flat_over_varying_batches(steps):
    code = f"""
        import resource, random, simulator
        from training_step import Training
        training = Training()
        random.seed(0)

        def train(steps):
            for _ in range(steps):
                training.step(random.randint(1, 200))
            host = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
            return host, simulator.resident_bytes(), simulator.living_objects()

        for batch_size in range(1, 201):
            training.step(batch_size)
        early, late = train(300), train({steps})
        print(early, late)
        assert late[0] - early[0] < 2 * 2**20
        assert late[1] < 1.05 * early[1] and late[2] < 1.05 * early[2]
    """
    run_code(code, **simulated("radeon"))


def test_mapped_array_is_read_and_written_in_place():
    expected = numpy.arange(24, dtype="f").reshape(4, 6)
    a = clarray.asarray(expected)
    a += a
    host, other = clarray.map_to_host(a[::-1, 1::2].T), clarray.map_to_host(a)
    assert_array_equal(host, 2 * expected[::-1, 1::2].T)
    host[...] = 0
    assert numpy.shares_memory(host, other)
    del host, other
    expected[:, 1::2] = 0
    assert_array_equal((a + a).get(), 4 * expected)


def test_device_keeps_away_until_the_last_view_of_a_mapping_is_gone():
    a = clarray.ones(8, "f")
    view = clarray.map_to_host(a)[2:]
    for use in (lambda: a + a, a.get, lambda: a[:1].fill(0)):
        with pytest.raises(ValueError, match="mapped to the host"):
            use()
    del view
    assert a.tolist() == [1] * 8


def test_mapping_outlives_its_array():
    host = clarray.map_to_host(clarray.ones(8, "f"))
    assert clarray.zeros(8, "f").tolist() == [0] * 8
    assert_array_equal(host, 1)


def test_mapping_of_empty_and_read_only_arrays():
    assert clarray.map_to_host(clarray.empty((0, 3), "f")).shape == (0, 3)
    assert not clarray.map_to_host(
        clarray.broadcast_to(clarray.ones(3, "f"), (2, 3))
    ).flags.writeable


@pytest.mark.parametrize(("profile", "maps", "copies"), [("vivante", 2, 0), ("radeon", 0, 2)])
def test_transfers_map_where_memory_is_unified(profile, maps, copies):
    code = f"""
        import numpy, clarray, simulator
        host = numpy.arange(2**18, dtype="f")
        a = clarray.empty(len(host) + 1, "f")[1:]
        a.set(host)
        assert (a.get() == host).all()
        assert simulator.calls("clEnqueueMapBuffer") == 1 + {maps}  # one is the staging ring's
        copies = simulator.calls("clEnqueueReadBuffer") + simulator.calls("clEnqueueWriteBuffer")
        assert copies == {copies}
    """
    assert run_code(code, **simulated(profile)).stderr == ""


def test_pinned_arrays_take_the_layout_of_a_device_array():
    a = clarray.empty((3, 2), "float32").T
    host = clarray.cupyx.zeros_like_pinned(a)
    assert (host.tolist(), host.dtype, host.strides) == ([[0] * 3] * 2, a.dtype, a.strides)
    assert clarray.cupyx.empty_like_pinned(a, "int8", "C", shape=(4, 5)).strides == (5, 1)
