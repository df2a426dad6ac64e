"""Arrays to and from files, buffers and text."""

import io
from contextlib import contextmanager

import numpy
import pytest

import clarray
from reference import assert_same
from samples import DEFAULT_FLOAT, counting

HOST = counting((2, 3)) / 8


@pytest.fixture
def path(tmp_path):
    return tmp_path / "données à lire.npz"


def test_numpy_reads_what_is_saved(tmp_path):
    a = clarray.asarray(HOST)
    clarray.save(tmp_path / "é.npy", a.T)
    assert (numpy.load(tmp_path / "é.npy") == HOST.T).all()
    for mode in (None, "r"):
        loaded = clarray.load(tmp_path / "é.npy", mode)
        assert_same(loaded, HOST.T)
        assert loaded.flags.f_contiguous
    with pytest.raises(ValueError, match="mmap_mode"):
        clarray.load(tmp_path / "é.npy", "w+")


@pytest.mark.parametrize("save", [clarray.savez, clarray.savez_compressed])
def test_archives(save, path):
    save(path, clarray.asarray(HOST), labels=[1, 2], allow_pickle=False)
    with clarray.load(path) as archive:
        assert sorted(archive) == sorted(archive.files) == ["arr_0", "labels"]
        assert "labels" in archive
        assert_same([archive["arr_0"], archive["labels"]], [HOST, numpy.array([1, 2])])


def test_pickles_load_only_when_allowed(path):
    clarray.asarray(HOST).dump(path)
    with pytest.raises(ValueError, match="pickle"):
        clarray.load(path)
    assert_same(clarray.load(path, allow_pickle=True), HOST)


WRITERS = {
    "save": clarray.save,
    "savez": clarray.savez,
    "savez_compressed": lambda path, a: clarray.savez_compressed(path, first=HOST, second=a),
    "savetxt": clarray.savetxt,
    "tofile": lambda path, a: a.tofile(path),
    "dump": lambda path, a: a.dump(path),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_device_error_leaves_the_earlier_file(name, tmp_path):
    path = tmp_path / ("a.npy" if name == "save" else "a.npz")
    path.write_bytes(b"earlier")
    faulty = clarray.asarray(HOST[0])[clarray.asarray([0, 9])]
    with pytest.raises(IndexError):
        WRITERS[name](path, faulty)
    assert path.read_bytes() == b"earlier"


@contextmanager
def disk_that_fills_at(size):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("size", [60, 6000], ids=["one block", "many blocks"])
@pytest.mark.parametrize("name", WRITERS)
def test_a_full_disk_raises_and_leaves_the_earlier_file(name, size, tmp_path):
    path = tmp_path / ("a.npy" if name == "save" else "a.npz")
    path.write_bytes(b"earlier")
    a = clarray.asarray(counting(size))
    a.get()  # so that no kernel is left to be cached on that disk
    with pytest.raises(OSError, match=r"writ|too large"), disk_that_fills_at(200):
        WRITERS[name](path, a)
    assert path.read_bytes() == b"earlier"
    assert list(tmp_path.iterdir()) == [path]


def test_saving_keeps_links_and_permissions(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link.npy"
    target.touch(0o600)
    link.symlink_to(target)
    clarray.save(tmp_path / "link", clarray.asarray(HOST))
    assert link.is_symlink()
    assert target.stat().st_mode & 0o777 == 0o600
    assert_same(clarray.load(target), HOST)


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"missing.a\.npz"):
        clarray.savez(tmp_path / "missing" / "a", HOST)


def test_open_files_are_written_in_place(capfd):
    stream = io.BytesIO()
    clarray.save(stream, clarray.asarray(HOST))
    assert_same(clarray.load(io.BytesIO(stream.getvalue())), HOST)
    clarray.savetxt("/dev/stdout", clarray.asarray([7]), "%d")
    assert capfd.readouterr().out == "7\n"


def test_refused_contents_leave_the_earlier_file(path):
    path.write_bytes(b"earlier")
    with pytest.raises(ValueError, match="allow_pickle"):
        clarray.savez(path, object(), allow_pickle=False)
    with pytest.raises(ValueError, match=r"\(1, 2, 3\)"):
        clarray.savetxt(path, clarray.asarray(HOST)[None])
    with pytest.raises(ValueError, match="fmt"):
        clarray.savetxt(path, clarray.asarray(HOST), "%d %d")
    with pytest.raises(TypeError, match="pickle"):
        clarray.savez(path, HOST, (n for n in HOST))
    assert path.read_bytes() == b"earlier"


@pytest.mark.parametrize("read", [clarray.loadtxt, clarray.genfromtxt])
@pytest.mark.parametrize("encoding", [None, "utf-8-sig"])
@pytest.mark.parametrize("name", ["données.csv", "données.csv.gz"])
def test_text(read, encoding, name, tmp_path):
    path = tmp_path / name
    clarray.savetxt(path, clarray.asarray(HOST), "%g", ",", "\r\n", footer="λ", encoding=encoding)
    assert_same(read(path, delimiter=","), HOST.astype(DEFAULT_FLOAT))
    assert_same(read(io.StringIO("1 2\n3 4"), "int8", usecols=1), numpy.array([2, 4], "int8"))


@pytest.mark.parametrize("read", [clarray.loadtxt, clarray.genfromtxt])
def test_other_encodings_must_be_named(read, path):
    path.write_text("# durée\n1 2\n", "cp1252")
    with pytest.raises(UnicodeDecodeError, match="utf-8"):
        read(path)
    assert_same(read(path, "int8", encoding="cp1252"), numpy.array([1, 2], "int8"))


def test_fromfile_reads_text_with_a_byte_order_mark(path):
    path.write_bytes("1 2\r\n3\r\n".encode("utf-8-sig"))
    assert_same(clarray.fromfile(path, "int8", sep=" "), numpy.array([1, 2, 3], "int8"))


def test_raw_bytes_and_iterables(path):
    clarray.asarray(HOST).tofile(path)
    assert_same(clarray.fromfile(path, "float32", 2, offset=4), HOST[0, 1:])
    assert_same(clarray.frombuffer(b"\0\1\0\2", ">u2"), numpy.array([1, 2], "uint16"))
    assert_same(clarray.fromstring("1, 2", sep=","), numpy.array([1, 2], DEFAULT_FLOAT))
    assert_same(clarray.fromiter(range(3), "int8"), numpy.arange(3, dtype="int8"))


def test_printing():
    a = clarray.asarray(HOST)
    for name in ("array_repr", "array_str", "array2string"):
        assert getattr(clarray, name)(a, 12, 1) == getattr(numpy, name)(HOST, 12, 1)
    assert clarray.format_float_positional(clarray.asarray(0.1, "float32")) == "0.1"
    assert clarray.format_float_scientific(a[0, 1], 1) == "1.2e-01"
    with clarray.printoptions(precision=1):
        assert str(a[0]) == "[0.  0.1 0.2]"
