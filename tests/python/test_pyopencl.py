"""Contexts, queues and memory shared with PyOpenCL."""

import threading
import weakref

import numpy
import pytest
from numpy.testing import assert_array_equal

import clarray
from clarray import nn, opencl
from clarray.cuda.memory_hook import MemoryHook
from clarray.opencl import from_pyopencl, to_pyopencl
from fusion_mode import fusion
from other_library import cl, cl_array, delayed, fill, new_queue, read, settle
from python_process import run_code
from reference import assert_same
from samples import DEVICE, STORED_DTYPES, counting

COUNT = 128
MEGABYTE = 2**18  # in float32s


def constant(value, count=COUNT):
    return clarray.asarray(numpy.full(count, value, "f"))


def theirs(queue, value, **options):
    return cl_array.to_device(queue, numpy.full(COUNT, value, "f"), **options)


@pytest.fixture(scope="module", autouse=True)
def _compiled():
    """A compile would outlast the delays, and so hide a missing wait."""
    with fusion("off"):
        a = constant(1)
        a += a
        (a + a).get()


@pytest.fixture
def queue():
    queue = new_queue()
    yield queue
    queue.finish()


@pytest.fixture
def foreign_queue():
    context = cl.Context(opencl.get_context().devices)
    yield cl.CommandQueue(context)  # Intel's queues do not keep their context


@pytest.mark.parametrize("dtype", [*STORED_DTYPES, "complex64", "complex128"])
def test_each_dtype_crosses_both_ways(queue, dtype):
    host = counting((2, 3), dtype)
    assert_same(from_pyopencl(cl_array.to_device(queue, host)), host)
    exported = to_pyopencl(clarray.asarray(host)).get()
    assert (exported.dtype, exported.tolist()) == (host.dtype, host.tolist())


@pytest.mark.parametrize(
    "index", numpy.s_[1:, ::-1, :0, (1, 2, ...), (..., slice(1, 9, 2))], ids=str
)
def test_views_keep_their_place(queue, index):
    host = counting((3, 4))
    view = clarray.asarray(host)[index]
    back = from_pyopencl(to_pyopencl(view, queue))
    assert_same(back, host[index])
    assert back.size == 0 or (back.data.ptr, back.strides) == (view.data.ptr, view.strides)


def test_their_views_are_read_in_place(queue):
    host = counting((3, 4))
    assert_same(from_pyopencl(cl_array.to_device(queue, host)[1:, ::-2].T), host[1:, ::-2].T)


def test_an_export_follows_pending_writes(queue):
    a = constant(1)
    with delayed(opencl.get_queue()):
        b = a + a
        assert (read(queue, to_pyopencl(b, queue).base_data, COUNT) == 2).all()


def test_an_export_follows_pending_reads(queue):
    a = constant(1)
    with delayed(opencl.get_queue()):
        b = a + a
        fill(queue, to_pyopencl(a, queue).base_data, 5).wait()
    assert (b.get() == 2).all()


def test_an_exported_array_can_move_to_another_queue(queue):
    a = constant(1)
    with delayed(opencl.get_queue()):
        assert (to_pyopencl(a + a).with_queue(queue).get() == 2).all()


def exported(queue):
    a = constant(1)
    return a, to_pyopencl(a, queue).base_data


def imported(queue):
    array = theirs(queue, 1)
    return from_pyopencl(array), array.base_data


def double(a):
    a += a


each_side = pytest.mark.parametrize("share", [exported, imported])
each_write = pytest.mark.parametrize(
    "write", [double, lambda a: a.set(numpy.full(COUNT, 2, "f"))], ids=["kernel", "upload"]
)
READS = {
    "kernel": lambda a: (a + a).get() / 2,
    "download": lambda a: a.get(),
    "map": lambda a: clarray.map_to_host(a).copy(),
}


@each_side
@pytest.mark.parametrize("look", READS.values(), ids=READS)
def test_our_reads_follow_their_writes(queue, share, look):
    a, buffer = share(queue)
    with delayed(queue):
        fill(queue, buffer, 5)
        assert (look(a) == 5).all()


@each_side
@each_write
def test_their_reads_follow_our_writes(queue, share, write):
    a, buffer = share(queue)
    with delayed(opencl.get_queue()):
        write(a)
        del a  # the write must not count as unwanted
        assert (read(queue, buffer, COUNT) == 2).all()


@each_side
def test_their_writes_follow_our_reads(queue, share):
    a, buffer = share(queue)
    with delayed(opencl.get_queue()):
        b = a + a
        fill(queue, buffer, 5).wait()
    assert (b.get() == 2).all()


def test_their_reads_follow_the_end_of_a_map(queue):
    a, buffer = exported(queue)
    mapped = clarray.map_to_host(a)
    mapped[...] = 2
    with delayed(opencl.get_queue()):
        earlier = cl.enqueue_marker(opencl.get_queue())
        del mapped
        assert (read(queue, buffer, COUNT) == 2).all()
        assert earlier.command_execution_status == cl.command_execution_status.COMPLETE


def test_several_queues_and_streams_take_turns(queue):
    second = new_queue()
    a, buffer = exported(queue)
    to_pyopencl(a[1:], second)
    with delayed(queue), clarray.cuda.Stream():
        fill(queue, buffer, 5)
        a += a
        assert (read(second, buffer, COUNT) == 10).all()


def test_a_queue_that_runs_out_of_order():
    unordered = cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
    if not opencl.get_queue().device.queue_properties & unordered:
        pytest.skip("the device has no such queues")
    queue = new_queue(properties=unordered)
    a, buffer = exported(queue)
    with delayed(queue):
        fill(queue, buffer, 5)
        a += a
        assert (read(queue, buffer, COUNT) == 10).all()
    with pytest.raises(ValueError, match="in order"):
        opencl.use_queue(queue)


def test_an_import_follows_the_events_of_other_queues(queue):
    writer = new_queue()
    for own_queue in (queue, None):
        array = theirs(queue, 1).with_queue(own_queue)
        with delayed(writer):
            array.add_event(fill(writer, array.base_data, 5))
            assert (from_pyopencl(array).get() == 5).all()


def test_a_profile_changes_neither_the_queue_nor_the_order():
    queue = opencl.get_queue()
    a, buffer = exported(queue)
    with clarray.profile():
        a += a
        assert opencl.get_queue() == queue
        with delayed(queue):
            fill(queue, buffer, 5)
            assert ((a + a).get() == 10).all()


def test_threads_share_their_own_arrays():
    def work(results):
        queue = new_queue()
        for step in range(50):
            a, buffer = (imported if step % 2 else exported)(queue)
            fill(queue, buffer, step)
            a += a
            results.append((read(queue, buffer, COUNT) == 2 * step).all())

    results = []
    threads = [threading.Thread(target=work, args=[results]) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == [True] * 150


def test_overlapping_sub_buffers_are_one_memory(queue):
    step = queue.device.mem_base_addr_align // 32
    host = counting(64 * step)
    whole = cl_array.to_device(queue, host)

    def part(start):
        data = whole.base_data.get_sub_region(4 * start, 4 * 63 * step)
        return from_pyopencl(cl_array.Array(queue, 63 * step, "f", data=data))

    first, second = part(0), part(step)
    assert second.data.ptr - first.data.ptr == 4 * step
    second += first
    host[step:] += host[:-step]
    assert_array_equal(whole.get(), host)


def test_a_temporary_does_not_take_over_shared_memory(queue):
    a, buffer = exported(queue)
    b = constant(3) + a[...]
    del a
    assert (b.get() == 4).all()
    assert (read(queue, buffer, COUNT) == 1).all()


def test_the_pool_never_reuses_an_exported_buffer(pool, queue):
    start = pool.used_bytes()
    a, buffer = exported(queue)
    buffer = cl.Buffer.from_int_ptr(buffer.int_ptr)  # retained, without the array
    del a
    assert pool.used_bytes() == start
    others = [constant(7) for _ in range(pool.n_free_blocks() + 1)]
    assert (others[-1].get() == 7).all()
    assert (read(queue, buffer, COUNT) == 1).all()


def test_an_array_gives_back_its_loan_before_it_is_exported(pool, queue):
    pool.free_all_blocks()
    constant(0, 8 * MEGABYTE).get()
    a = constant(1, MEGABYTE)  # in the idle buffer of the larger array
    buffer = to_pyopencl(a, queue).base_data
    assert buffer.size == a.nbytes
    assert (constant(2, 8 * MEGABYTE).get() == 2).all()
    fill(queue, buffer, 5)
    assert (a.get() == 5).all()


@pytest.mark.parametrize("shares_first", [False, True])
def test_shared_memory_is_never_recomputed_nor_recomputed_from(pool, queue, shares_first):
    host = numpy.random.default_rng(0).standard_normal((4, 4, 128, 128), "f")
    gamma = constant(2, 4)
    xs = [clarray.asarray(host) for _ in range(8)]
    with fusion("off"):
        expected = nn.batch_norm(xs[0], gamma, gamma)[0].get()
        early = to_pyopencl(xs[0], queue) if shares_first else None
        start = pool.used_bytes()
        ys = [nn.batch_norm(x, gamma, gamma)[0] for x in xs]
        assert pool.used_bytes() - start < 7 * host.nbytes  # the first few are on the shelf
        source = early if shares_first else to_pyopencl(xs[0], queue)
        fill(queue, source.base_data, 5).wait()
        assert_array_equal(ys[0].get(), expected)
        assert_array_equal(to_pyopencl(ys[1], queue).get(), expected)


class Watched(cl.Buffer):
    """A buffer that can have weak references."""


def watched(queue):
    buffer = Watched(queue.context, cl.mem_flags.READ_WRITE, 4 * COUNT)
    fill(queue, buffer, 1)
    return from_pyopencl(cl_array.Array(queue, COUNT, "f", data=buffer)), weakref.ref(buffer)


def test_an_owner_lasts_as_long_as_the_views_and_their_work(pool, queue):
    a, owner = watched(queue)
    view, other = a[...], constant(1)
    del a
    settle()
    assert owner() is not None
    gate = cl.UserEvent(queue.context)
    cl.enqueue_barrier(queue, wait_for=[gate])
    try:
        b = view + view
        del view
        other += other  # each op drops the owners that are done
        assert owner() is not None
    finally:
        gate.set_status(cl.command_execution_status.COMPLETE)
    settle()
    assert owner() is None
    assert (b.get() == 2).all()


def test_an_export_of_an_import_keeps_the_owner(queue):
    a, owner = watched(queue)
    again = to_pyopencl(a)
    del a
    settle()
    assert owner() is not None
    del again
    settle()
    assert owner() is None


def test_imports_are_no_part_of_the_pool(pool, queue):
    class Hook(MemoryHook):
        def free_preprocess(self, **details):
            freed.append(details)

    freed, start = [], (pool.used_bytes(), pool.total_bytes())
    with Hook():
        a = from_pyopencl(theirs(queue, 1))
        assert (pool.used_bytes(), pool.total_bytes()) == start
        del a
    assert (pool.used_bytes(), pool.total_bytes(), freed) == (*start, [])


def test_a_copy_is_in_order_and_apart(queue):
    array = theirs(queue, 1)
    with delayed(queue):
        fill(queue, array.base_data, 5)
        copy = from_pyopencl(array, copy=True)
        fill(queue, array.base_data, 6)
        assert (copy.get() == 5).all()


def test_another_context_needs_a_copy(foreign_queue):
    array = theirs(foreign_queue, 1)
    with pytest.raises(ValueError, match=r"another OpenCL context.*ask for a copy"):
        from_pyopencl(array)
    with delayed(foreign_queue):
        fill(foreign_queue, array.base_data, 5)
        assert_same(from_pyopencl(array[::-2], copy=None), numpy.full(COUNT // 2, 5, "f"))
    with pytest.raises(ValueError, match="different OpenCL contexts"):
        to_pyopencl(constant(1), foreign_queue)
    with pytest.raises(ValueError, match="already has another context"):
        opencl.use_context(foreign_queue.context)


def with_flags(queue, name):
    flags = getattr(cl.mem_flags, name) | cl.mem_flags.COPY_HOST_PTR
    return cl_array.Array(queue, 4, "f", data=cl.Buffer(queue.context, flags, hostbuf=counting(4)))


def test_a_buffer_that_kernels_may_only_read_is_read_only(queue):
    a = from_pyopencl(with_flags(queue, "READ_ONLY"))
    assert_same(a, counting(4))
    with pytest.raises(ValueError, match="read-only"):
        a += a
    with pytest.raises(ValueError, match="no read-only arrays"):
        to_pyopencl(a)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda queue: with_flags(queue, "WRITE_ONLY"), "its flags"),
        (lambda queue: with_flags(queue, "HOST_NO_ACCESS"), "its flags"),
        (
            lambda queue: cl_array.to_device(
                queue, numpy.frombuffer(b"\0" + counting(4).tobytes(), "u1")
            )[1:].view("f"),
            "not a whole element",
        ),
    ],
)
def test_memory_that_kernels_cannot_use_needs_a_copy(queue, make, cause):
    with pytest.raises(ValueError, match=cause):
        from_pyopencl(make(queue))
    assert_same(from_pyopencl(make(queue), copy=None), counting(4))


def test_bad_input(queue):
    data = theirs(queue, 1).base_data
    with pytest.raises(ValueError, match=f"outside a buffer of {4 * COUNT} bytes"):
        from_pyopencl(cl_array.Array(queue, COUNT, "f", data=data, offset=4))
    with pytest.raises(ValueError, match="not whole elements"):
        from_pyopencl(cl_array.Array(queue, 2, "f", data=data, strides=(6,)))
    with pytest.raises(TypeError, match="byte order"):
        from_pyopencl(cl_array.Array(queue, 2, numpy.dtype("f").newbyteorder(), data=data))
    with pytest.raises(TypeError, match="PyOpenCL's Array, not ndarray"):
        from_pyopencl(numpy.ones(2))
    with pytest.raises(TypeError, match="a clarray array, not list"):
        to_pyopencl([1])
    with pytest.raises(TypeError, match="PyOpenCL's CommandQueue, not int"):
        to_pyopencl(constant(1), 0)


def test_host_memory_that_is_not_aligned_needs_a_copy(queue):
    if not DEVICE["unified_memory"]:
        pytest.skip("the device works on a copy of its own")
    room = numpy.zeros(COUNT, "f")
    host = room[(4 - room.ctypes.data) % 128 // 4 :][:4]
    host[...] = counting(4)
    data = cl.Buffer(queue.context, cl.mem_flags.USE_HOST_PTR, hostbuf=host)
    array = cl_array.Array(queue, 4, "f", data=data)
    with pytest.raises(ValueError, match="multiple of 128"):
        from_pyopencl(array)
    assert_same(from_pyopencl(array, copy=None), counting(4))


def test_working_in_their_context_and_queue_and_ending_with_memory_shared():
    platform, device = opencl.get_queue().device.platform.name, opencl.get_queue().device.name
    process = run_code(f"""
        import numpy, pyopencl as cl, pyopencl.array, clarray
        from clarray import opencl

        platform = next(each for each in cl.get_platforms() if each.name == {platform!r})
        context = cl.Context([next(it for it in platform.get_devices() if it.name == {device!r})])
        queue = cl.CommandQueue(context)
        stream = opencl.use_queue(queue)
        assert (opencl.get_context(), opencl.get_queue()) == (context, queue)
        assert clarray.cuda.get_current_stream() == stream and stream.ptr == queue.int_ptr
        theirs = pyopencl.array.to_device(queue, numpy.ones({COUNT}, "f"))
        kept = opencl.from_pyopencl(theirs)
        kept += kept
        assert (theirs.get() == 2).all()
        exported = opencl.to_pyopencl(kept + kept)
        opencl.from_pyopencl(pyopencl.array.empty(queue, 1, "f"))
    """)
    assert process.stderr == ""
