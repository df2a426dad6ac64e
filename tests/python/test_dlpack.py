"""DLPack, with NumPy on the host, and on the device with PyOpenCL behind the capsules."""

import ctypes
import weakref

import numpy
import pytest
from numpy.testing import assert_array_equal

import clarray
from clarray import from_dlpack, opencl
from other_library import cl, cl_array, delayed, fill, new_queue, read, settle
from reference import assert_same
from samples import DEVICE, STORED_DTYPES, counting

OPENCL, READ_ONLY, IS_COPIED = 4, 1, 2
NAME = b"dltensor_versioned"
each_version = pytest.mark.parametrize("version", [None, (1, 0)], ids=str)


class Versioned(ctypes.Structure):
    """DLManagedTensorVersioned, with the members of its members in line."""

    _fields_ = (
        ("version", ctypes.c_uint32 * 2),
        ("manager", ctypes.c_void_p),
        ("deleter", ctypes.CFUNCTYPE(None, ctypes.c_void_p)),
        ("flags", ctypes.c_uint64),
        ("data", ctypes.c_void_p),
        ("device", ctypes.c_int32 * 2),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


def tensor_in(capsule):
    kind = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    tensor = Versioned.from_address(kind(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, NAME))
    tensor.capsule = capsule
    return tensor


def tensor_of(array, **options):
    return tensor_in(array.__dlpack__(max_version=(1, 0), **options))


class Producer:
    """Offers one capsule, and takes none of the arguments of DLPack 1.0."""

    def __init__(self, capsule, device=(OPENCL, 0)):
        self.capsule, self.device = capsule, device

    def __dlpack__(self, stream=None):
        return self.capsule

    def __dlpack_device__(self):
        return self.device


def foreign(buffer, **fields):
    """A producer of four float32s in a buffer, and a weak reference that its deleter ends."""
    stand_in = counting(4)
    tensor = tensor_of(stand_in)
    tensor.data, tensor.device[0] = buffer.int_ptr, OPENCL
    for name, value in fields.items():
        setattr(tensor, name, value)
    return Producer(tensor.capsule), weakref.ref(stand_in)


@pytest.fixture
def theirs():
    return cl_array.to_device(new_queue(), counting(5))


@pytest.mark.parametrize("dtype", [*STORED_DTYPES, "complex64", "complex128"])
def test_each_dtype_crosses_to_and_from_numpy(dtype):
    host = counting((2, 3), dtype)
    a = from_dlpack(host)
    assert_same(a, host)
    assert_array_equal(numpy.from_dlpack(a, device="cpu"), host, strict=True)


@each_version
@pytest.mark.parametrize("index", numpy.s_[1:, ::-1, :0, (1, 2, ...)], ids=str)
def test_views(index, version):
    host = counting((3, 4))
    assert_same(from_dlpack(host[index]), host[index])
    view = clarray.asarray(host)[index]
    capsule = view.__dlpack__(max_version=version, dl_device=(1, 0))
    assert_array_equal(numpy.from_dlpack(Producer(capsule, (1, 0))), host[index], strict=True)
    back = from_dlpack(Producer(view.__dlpack__(max_version=version)))
    assert_same(back, host[index])
    assert back.size == 0 or (back.data.ptr, back.strides) == (view.data.ptr, view.strides)


def test_a_tensor_names_the_buffer_and_the_place_in_it():
    a = clarray.asarray(counting((3, 4)))[1:, ::-2]
    tensor = tensor_of(a)
    assert tuple(tensor.device) == a.__dlpack_device__() == (OPENCL, a.device.id)
    assert (tensor.version[:], tensor.flags, tensor.byte_offset) == ([1, 0], 0, 28)
    assert (tensor.ndim, tensor.shape[:2], tensor.strides[:2]) == (2, [2, 2], [4, -2])
    assert_array_equal(read(new_queue(), cl.Buffer.from_int_ptr(tensor.data), 12), counting(12))


@pytest.mark.parametrize(
    "stream_for",
    [lambda queue: None, lambda queue: queue, lambda queue: queue.int_ptr],
    ids=["none", "queue", "address"],
)
def test_a_consumer_follows_pending_work(stream_for):
    queue, a = new_queue(), clarray.asarray(counting(4))
    with delayed(opencl.get_queue()):
        a.set(counting(4) + 1)
        tensor = tensor_of(a, stream=stream_for(queue))
        assert_array_equal(read(queue, cl.Buffer.from_int_ptr(tensor.data), 4), counting(4) + 1)


@pytest.mark.parametrize("number", [None, 0, 1])
def test_later_ops_follow_the_consumers_stream(number):
    stream = clarray.cuda.Stream(null=number is not None)
    with stream:
        queue = opencl.get_queue()
    with clarray.cuda.Stream():
        a = clarray.asarray(counting(4))
        tensor = tensor_of(a, stream=stream if number is None else number)
        with delayed(queue):
            fill(queue, cl.Buffer.from_int_ptr(tensor.data), 5)
            assert (a.get() == 5).all()


def test_an_import_shares_the_buffer_until_its_views_end(theirs):
    producer, tensor = foreign(theirs.base_data, byte_offset=4, strides=None)
    view = from_dlpack(producer, copy=False)[2:]
    view.set(numpy.float32([7, 8]))
    settle()
    assert theirs.get().tolist() == [0, 1, 2, 7, 8]
    assert tensor() is not None
    del view
    settle()
    assert tensor() is None


@each_version
@pytest.mark.parametrize("is_consumed", [False, True])
def test_a_capsule_keeps_the_memory_and_then_frees_it(pool, version, is_consumed):
    settle()
    start = pool.used_bytes()
    holder = clarray.asarray(counting(4)).__dlpack__(max_version=version)
    if is_consumed:
        holder = from_dlpack(holder)
    settle()
    assert pool.used_bytes() > start
    del holder
    settle()
    assert pool.used_bytes() == start


def test_an_upload_keeps_nothing_of_its_source():
    host = counting(4)
    a, source = from_dlpack(host), weakref.ref(host)
    host[...] = 9
    del host
    assert source() is None
    assert_same(a, counting(4))


class Subclass(clarray.ndarray):
    pass


@pytest.mark.parametrize("kind", [clarray.ndarray, Subclass])
def test_flags(kind):
    a = clarray.asarray(counting(4)).view(kind)
    broadcast = clarray.broadcast_to(a, (2, 4)).view(kind)
    assert tensor_of(a).flags == 0
    assert tensor_of(broadcast).flags == READ_ONLY
    assert tensor_of(broadcast, copy=True).flags == IS_COPIED
    assert not from_dlpack(tensor_of(broadcast).capsule).flags.writeable
    assert from_dlpack(tensor_of(broadcast).capsule, copy=True).flags.writeable
    assert type(from_dlpack(a)) is clarray.ndarray
    with pytest.raises(BufferError, match="read-only"):
        broadcast.__dlpack__()


@pytest.mark.parametrize("copy", [None, False, True])
def test_only_copy_true_copies_on_the_device(copy):
    a = clarray.asarray(counting(4))
    for result in (
        from_dlpack(a, copy=copy, device=a.device),
        from_dlpack(Producer(a.toDlpack()), copy=copy),
        clarray.fromDlpack(a.__dlpack__(copy=copy)),
    ):
        assert_same(result, counting(4))
        assert (result.data.ptr != a.data.ptr) == bool(copy)


def test_the_host_shares_only_unified_memory():
    a = clarray.asarray(counting(4))
    if not DEVICE["unified_memory"]:
        with pytest.raises(BufferError, match="copy=False"):
            numpy.from_dlpack(a, device="cpu", copy=False)
        return
    shared = numpy.from_dlpack(a[::-1], device="cpu", copy=False)
    shared[0] = 9
    with pytest.raises(ValueError, match="mapped to the host"):
        a.get()
    del shared
    assert a.tolist() == [0, 1, 2, 9]


def test_another_context_is_copied():
    context = cl.Context(opencl.get_context().devices)
    buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=counting(4))
    assert_same(from_dlpack(foreign(buffer)[0]), counting(4))
    with pytest.raises(BufferError, match="another OpenCL context"):
        from_dlpack(foreign(buffer)[0], copy=False)


def test_a_tensor_of_another_kind_of_device_is_asked_for_on_the_host():
    class OnCuda(Producer):
        def __dlpack__(self, *, dl_device, **options):
            return counting(4).__dlpack__(dl_device=dl_device, **options)

    assert_same(from_dlpack(OnCuda(None, (2, 0))), counting(4))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"code": 4, "bits": 16}, "type code 4, of 16 bits"),
        ({"lanes": 4}, "4 lanes"),
        ({"version": (2, 0)}, "DLPack 1, not 2"),
        ({"device": (2, 0)}, "device type 2"),
        ({"ndim": -1}, "no valid shape"),
        ({"data": None}, "no memory"),
        ({"byte_offset": 8}, "outside a buffer of 20 bytes"),
    ],
)
def test_a_bad_tensor_is_refused_and_deleted(theirs, fields, cause):
    producer, tensor = foreign(theirs.base_data, **fields)
    with pytest.raises(BufferError, match=f"from_dlpack: .*{cause}"):
        from_dlpack(producer)
    assert tensor() is None


def test_bad_arguments():
    a = clarray.asarray(counting(4))
    capsule = a.toDlpack()
    from_dlpack(capsule)
    with pytest.raises(ValueError, match="consumed multiple times"):
        from_dlpack(capsule)
    with pytest.raises(BufferError, match="copy=False"):
        from_dlpack(counting(4), copy=False)
    with pytest.raises(AttributeError, match="list has no __dlpack__"):
        from_dlpack([1])
    with pytest.raises(TypeError, match="must give a DLPack capsule"):
        from_dlpack(Producer(None))
    for device in (2, 0), (OPENCL, 99):
        with pytest.raises(BufferError, match="cannot put an array on"):
            a.__dlpack__(dl_device=device)
    for stream in -2, 3, 2**64:
        with pytest.raises(ValueError, match="-1 or a cl_command_queue"):
            a.__dlpack__(stream=stream)
    with pytest.raises(ValueError, match="the host has no streams"):
        a.__dlpack__(stream=-1, dl_device=(1, 0))
