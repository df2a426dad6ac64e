"""Stock Chainer on current Python and NumPy. Any warning fails these tests."""

from python_process import run_code, write, write_other_cupy

IMPORT_CHAINER = """
    import clarray, numpy
    clarray.alias_cupy()
    import chainer, chainer.functions as F
"""


def test_chainer_takes_clarray_for_cupy_without_a_warning(tmp_path):
    write(tmp_path / "pkg_resources.py", "import warnings; warnings.warn('deprecated')")
    process = run_code(
        IMPORT_CHAINER,
        """
        import chainer.testing
        chainer.backends.cuda.check_cuda_available()
        assert chainer.get_device(0).xp is clarray
        assert chainer.backends.cuda.cudnn_enabled
        """,
        path=[write_other_cupy(tmp_path)],
    )
    assert process.stderr == ""


def test_pooling_frees_its_graph_without_the_collector():
    run_code(
        IMPORT_CHAINER,
        """
        import gc, weakref
        gc.disable()
        for pooling in F.max_pooling_2d, F.average_pooling_nd:
            y = pooling(chainer.Variable(clarray.empty((1, 1, 2, 2), "float32")), 2)
            assert y.creator.is_cudnn_used
            node = weakref.ref(y.creator)
            del y
            assert node() is None
        """,
    )


def test_the_cudnn_hook_can_be_turned_off():
    process = run_code(
        IMPORT_CHAINER,
        """
        chainer.backends.cuda.check_cuda_available()
        assert not chainer.should_use_cudnn(">=auto")
        """,
        CHAINER_CUDNN=0,
    )
    assert process.stderr == ""


def test_chainer_is_not_imported_until_asked_for():
    run_code("import clarray, sys; clarray.alias_cupy(); assert 'chainer' not in sys.modules")


def test_patches_are_invisible_outside_chainer():
    run_code(
        "import os, sys; before, loaded = dict(os.environ), set(sys.modules)",
        IMPORT_CHAINER,
        """
        import inspect, sys, chainer.testing, chainer.links.caffe
        assert not hasattr(numpy, "sctypes") and not hasattr(numpy, "float")
        assert not {"pkg_resources", "numpy.distutils"} & (sys.modules.keys() - loaded)
        assert os.environ == before, os.environ.items() ^ before.items()
        assert "class Categorical" in inspect.getsource(chainer.distributions.Categorical)
        """,
    )


def test_patches_work_without_the_alias(tmp_path):
    run_code(
        """
        from clarray.chainer._compat import enable_chainer
        enable_chainer()
        import chainer, cupy.nvidia_only
        """,
        path=[write_other_cupy(tmp_path)],
    )


def test_functions_that_use_numpy_1():
    run_code(
        IMPORT_CHAINER,
        """
        from numpy.testing import assert_allclose

        x = chainer.Variable(numpy.arange(4, dtype="f"))
        windows = F.as_strided(x, (3, 2), (1, 1))
        F.sum(windows).backward()
        assert_allclose(windows.array, [[0, 1], [1, 2], [2, 3]])
        assert_allclose(x.grad, [1, 2, 2, 1])

        resized = F.resize_images(x.reshape(1, 1, 2, 2), (2, 3))
        assert_allclose(resized.array[0, 0], [[0, 0.5, 1], [2, 2.5, 3]])

        dice = chainer.distributions.Categorical(numpy.array([[0.25, 0.75], [0.9, 0.1]]))
        assert_allclose(dice.log_prob(numpy.array([1, 0])).array, numpy.log([0.75, 0.9]))
        """,
    )


def test_requirements_in_chainers_test_helpers():
    run_code(
        IMPORT_CHAINER,
        """
        import chainer.testing

        def skips(*requirements):
            test = chainer.testing.with_requires(*requirements)(lambda: None)
            return getattr(test, "__unittest_skip__", False)

        assert not skips("numpy>=2", "chainer")
        assert skips("numpy<2")
        assert skips("numpy", "no-such-distribution")
        """,
    )


def test_chainers_test_helpers_fix_the_seed():
    run_code(
        IMPORT_CHAINER,
        """
        import chainer.testing

        @chainer.testing.fix_random()
        def test_draw(draws):
            draws.append(clarray.random.rand(4, dtype="float32").tolist())

        draws, state = [], clarray.random.get_random_state()
        test_draw(draws)
        test_draw(draws)
        assert draws[0] == draws[1]
        assert clarray.random.get_random_state() is state
        """,
    )


def test_caffe_model_loads_after_protobuf_was_imported(tmp_path):
    run_code(
        "import google.protobuf.descriptor_pb2",
        IMPORT_CHAINER,
        """
        from chainer.exporters import caffe
        from chainer.links.caffe import CaffeFunction

        model = chainer.Sequential(chainer.links.Linear(3, 2))
        x = chainer.Variable(numpy.ones((1, 3), "f"))
        caffe.export(model, [x], ".")
        [loaded] = CaffeFunction("chainer_model.caffemodel").children()
        numpy.testing.assert_allclose(loaded(x).array, model(x).array)
        """,
        cwd=tmp_path,
    )


def test_dropout_follows_the_seed_of_the_random_module():
    run_code("""
        import clarray
        clarray.alias_cupy()
        import chainer

        def masks(seed):
            clarray.random.seed(seed)
            ones = clarray.ones(64, "f")
            return [chainer.functions.dropout(ones).array.tolist() for _ in range(2)]

        first, second = masks(1)
        assert first != second and masks(1) == [first, second] != masks(2)
        assert masks(None) != masks(None)
    """)
