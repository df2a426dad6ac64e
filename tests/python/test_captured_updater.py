"""A run with `CapturedUpdater` follows one with `StandardUpdater`, bit for bit."""

import contextlib
import copy
import dataclasses
import functools
import gc
import inspect
import time
import warnings
import weakref
from collections.abc import Callable

import numpy
import pytest
from numpy.testing import assert_array_equal

import clarray
from chainer_runs import DEVICE, F, L, chainer, noise
from clarray._util import PerformanceWarning
from clarray.chainer import CapturedUpdater

training, optimizers, hooks = chainer.training, chainer.optimizers, chainer.optimizer_hooks
extensions = training.extensions
StandardUpdater = training.StandardUpdater

BATCH, FEATURES, CLASSES = 8, 16, 4
EACH_STEP = (1, "iteration")


def mlp(*middle):
    return L.Classifier(chainer.Sequential(L.Linear(16), *middle, F.relu, L.Linear(CLASSES)))


class Recurrent(chainer.Chain):
    def __init__(self, unchains=True):
        super().__init__()
        self.unchains = unchains
        with self.init_scope():
            self.cell, self.output = L.LSTM(FEATURES, 16), L.Linear(16, CLASSES)

    def forward(self, x):
        if self.cell.h is not None and self.unchains:
            self.cell.h.unchain_backward()  # and so c too
        return self.output(self.cell(x))


class Carrying(chainer.Chain):
    """Keeps its state as arrays in a list."""

    def __init__(self):
        super().__init__()
        self.state = [None, None]
        with self.init_scope():
            self.lstm, self.output = L.NStepLSTM(2, FEATURES, 16, 0.5), L.Linear(16, CLASSES)

    def forward(self, x):
        h, c, ys = self.lstm(*self.state, F.split_axis(x, 4, 0))
        self.state[:] = h.array, c.array
        return self.output(F.concat(ys, 0))


class Scaled(chainer.Link):
    factor = 1.0

    def forward(self, x):
        return x * self.factor


class Sharing(chainer.Chain):
    """Carries state in a dict that its child, and an extension, have too."""

    def __init__(self):
        super().__init__()
        self.shared = {"last": [clarray.zeros((BATCH, 16), "float32")]}
        with self.init_scope():
            self.reader = chainer.Link()
        self.reader.last = self.shared["last"]

    def forward(self, x):
        y = x + self.reader.last[0] / 2
        self.shared["last"][0] = y.array
        return y


class Penalised(chainer.Chain):
    """Names a lazy weight a second time."""

    def __init__(self):
        super().__init__()
        with self.init_scope():
            self.linear = L.Linear(16)
        self.penalised = [self.linear.W]

    def forward(self, x):
        return self.linear(x) * F.mean(self.penalised[0] ** 2)


class Logging(chainer.Link):
    def __init__(self):
        super().__init__()
        self.log = []

    def forward(self, x):
        self.log.append(x.array)
        return x * len(self.log)


@dataclasses.dataclass
class Run:
    model: Callable = mlp
    optimizer: Callable = optimizers.MomentumSGD
    hooks: Callable = tuple
    extend: Callable = lambda trainer, model: None
    examples: int = 25 * BATCH
    steps: int = 60
    repeat: bool = True
    options: dict = dataclasses.field(default_factory=dict)

    def trainer(self, updater_class, folder, steps=None):
        numpy.random.seed(0)
        clarray.random.seed(0)
        model = self.model().to_device(DEVICE)
        optimizer = self.optimizer().setup(model)
        for hook in self.hooks():
            optimizer.add_hook(hook)
        batches = chainer.iterators.SerialIterator(
            dataset(self.examples), BATCH, repeat=self.repeat, shuffle=False
        )
        updater = updater_class(batches, optimizer, device=DEVICE, **self.options)
        trainer = training.Trainer(updater, (steps or self.steps, "iteration"), out=str(folder))
        self.extend(trainer, model)
        trainer.seen = []
        trainer.extend(lambda it: it.seen.append(it.observation), name="watch", trigger=EACH_STEP)
        return trainer


def dataset(count):
    x = noise(0, (count, FEATURES), chainer.get_dtype())
    return chainer.datasets.TupleDataset(x, x[:, :CLASSES].argmax(axis=1).astype("int32"))


def state_of(trainer):
    serializer = chainer.serializers.DictionarySerializer()
    serializer.save(trainer.updater)
    return serializer.target


def assert_same_values(actual, expected):
    assert actual.keys() == expected.keys()
    for name, value in expected.items():
        assert type(actual[name]) is type(value)
        on_host = (
            chainer.backend.CpuDevice().send(
                each.array if isinstance(each, chainer.Variable) else each
            )
            for each in (actual[name], value)
        )
        assert_array_equal(*on_host, err_msg=name, strict=True)


def assert_follows(run, folder):
    """Gives the captured updater. What was reported is read only at the end."""
    trainers = []
    for updater_class in CapturedUpdater, StandardUpdater:
        trainers.append(run.trainer(updater_class, folder))
        trainers[-1].run(show_loop_exception_msg=False)
    captured, eager = trainers
    for actual, expected in zip(captured.seen, eager.seen, strict=True):
        assert_same_values(actual, expected)
    assert_same_values(state_of(captured), state_of(eager))
    assert len({float(seen["main/loss"].array) for seen in eager.seen}) > run.steps // 2
    return captured.updater


@pytest.fixture(autouse=True)
def no_other_message():
    with warnings.catch_warnings():
        warnings.simplefilter("error", PerformanceWarning)
        yield


def evaluate(trainer, model):
    batches = chainer.iterators.SerialIterator(dataset(11), BATCH, repeat=False, shuffle=False)
    trainer.extend(extensions.Evaluator(batches, model, device=DEVICE), trigger=(15, "iteration"))


def restart_each_epoch(trainer, model):
    def restart(trainer):
        trainer.updater.get_iterator("main").reset()

    trainer.extend(restart, trigger=lambda trainer: trainer.updater.is_new_epoch)


def every(steps, change):
    def extend(trainer, model):
        trainer.extend(lambda _: change(model), name="change", trigger=(steps, "iteration"))

    return extend


def scale_up(model):
    model.predictor[1].factor *= 1.5


def replace_weights(model):
    for parameter in model.params():
        parameter.array = parameter.array * 0.99


def forget_last(model):
    model.predictor[1].shared["last"][0] = clarray.ones((BATCH, 16), "float32")


def move_through_a_table(trainer, model):
    table, link = clarray.linspace(1, 2, 16 * 7, dtype="float32").reshape(7, 16), model.predictor[1]

    def move(trainer):
        link.factor = table[trainer.updater.iteration // 10]

    move(trainer)
    trainer.extend(move, trigger=(10, "iteration"))


def with_a_host_array(length):
    link = chainer.Link()
    link.table = numpy.ones(length)
    link.forward = lambda x: x * float(link.table[-1])
    return mlp(link)


def with_a_variable():
    model = mlp(Scaled())
    model.predictor[1].factor = chainer.Variable(clarray.full(16, 2, "float32"))
    return model


@chainer.dataset.converter()
def as_variables(batch, device):
    x, t = chainer.dataset.concat_examples(batch, device)
    return chainer.Variable(x), t


def noisy(x):
    return F.gaussian(x, x * 0 - 4)


RUNS = {
    "learning-rate schedule": Run(
        extend=lambda trainer, _: trainer.extend(extensions.ExponentialShift("lr", 0.97))
    ),
    "Adam": Run(optimizer=optimizers.Adam),
    "weight decay and clipping": Run(
        hooks=lambda: (hooks.WeightDecay(0.1), hooks.GradientClipping(0.5))
    ),
    "gradient noise": Run(hooks=lambda: [hooks.GradientNoise(0.01)], model=lambda: mlp(noisy)),
    "dropout": Run(lambda: mlp(F.dropout, F.dropout)),
    "dropout with masks": Run(lambda: mlp(lambda x: F.dropout(x, return_mask=True)[0])),
    "batch normalisation": Run(lambda: mlp(L.BatchNormalization(axis=0))),
    "recurrent state": Run(lambda: L.Classifier(Recurrent())),
    "recurrent state that is reset": Run(
        lambda: L.Classifier(Recurrent()),
        extend=every(20, lambda model: model.predictor.cell.reset_state()),
    ),
    "recurrent state that an extension unchains": Run(
        lambda: L.Classifier(Recurrent(unchains=False)),
        extend=every(1, lambda model: model.loss.unchain_backward()),
    ),
    "recurrent state in arrays": Run(lambda: L.Classifier(Carrying())),
    "evaluation": Run(lambda: mlp(L.BatchNormalization(16), F.dropout), extend=evaluate),
    "short last batch": Run(examples=19 * BATCH + 3, repeat=False, extend=restart_each_epoch),
    "an attribute's schedule": Run(lambda: mlp(Scaled()), extend=every(20, scale_up)),
    "shared containers": Run(lambda: mlp(Sharing()), extend=every(20, forget_last)),
    "a parameter in a list": Run(lambda: mlp(Penalised())),
    "a slice that moves": Run(lambda: mlp(Scaled()), extend=move_through_a_table),
    "variables besides parameters": Run(with_a_variable, options={"converter": as_variables}),
    "a NumPy array": Run(
        lambda: with_a_host_array(1 << 14),
        extend=every(20, lambda model: model.predictor[1].table.__imul__(1.5)),
    ),
    "an epoch of one step": Run(examples=BATCH),
    "replaced weights": Run(extend=every(7, replace_weights)),
    "frozen layer": Run(extend=every(20, lambda model: model.predictor[0].disable_update())),
    "loss scale": Run(hooks=lambda: [hooks.WeightDecay(0.1)], options={"loss_scale": 64}),
    "graph dump": Run(extend=lambda trainer, _: trainer.extend(extensions.DumpGraph("main/loss"))),
}


@pytest.mark.parametrize("name", RUNS)
def test_a_captured_run_follows_the_eager_one(name, tmp_path):
    assert assert_follows(RUNS[name], tmp_path).report().replays >= 40


def test_a_network_trains_in_less_memory_than_it_can_eagerly(pool, tmp_path):
    def wide():
        block = chainer.Sequential(L.Convolution2D(8, 8, 1), L.BatchNormalization(8), F.relu)
        images = functools.partial(F.reshape, shape=(BATCH, 8, 64, 64))  # of 1 MB
        pooled = functools.partial(F.mean, axis=(2, 3))
        return mlp(functools.partial(F.tile, reps=(1, 2048)), images, block.repeat(24), pooled)

    run = Run(wide, steps=5)
    assert_follows(run, tmp_path)
    gc.collect()
    pool.set_limit(pool.used_bytes() + (20 << 20))
    run.trainer(CapturedUpdater, tmp_path).run()
    with pytest.raises(clarray.OutOfMemoryError):
        run.trainer(StandardUpdater, tmp_path).run(show_loop_exception_msg=False)


def test_float16_with_float32_updates(tmp_path):
    def optimizer():
        made = optimizers.MomentumSGD()
        made.use_fp32_update()
        return made

    with chainer.using_config("dtype", numpy.dtype("float16")):
        assert assert_follows(Run(optimizer=optimizer), tmp_path).report().replays >= 40


@pytest.mark.parametrize(
    "first, second", [(CapturedUpdater, StandardUpdater), (StandardUpdater, CapturedUpdater)]
)
def test_either_updater_resumes_the_others_snapshot(first, second, tmp_path):
    run = Run(lambda: mlp(L.BatchNormalization(16)), optimizers.Adam)
    whole = run.trainer(StandardUpdater, tmp_path)
    whole.run()
    half = run.trainer(first, tmp_path, steps=30)
    half.extend(extensions.snapshot(filename="half"), trigger=(30, "iteration"))
    half.run()
    resumed = run.trainer(second, tmp_path)
    for _ in range(5):  # so that a plan exists already
        resumed.updater.update()
    chainer.serializers.load_npz(tmp_path / "half", resumed)
    resumed.run()
    assert_same_values(state_of(resumed), state_of(whole))


class Counting(chainer.Link):
    def __init__(self):
        super().__init__()
        self.calls = 0

    def forward(self, x):
        self.calls += 1
        return x * (1 + 1 / self.calls)


class Halving(optimizers.SGD):
    def update(self, function, *batch):
        super().update(lambda: function(*batch) / 2)


def scaling_dynamically():
    optimizer = optimizers.SGD()
    optimizer.loss_scaling()
    return optimizer


EAGER_RUNS = {
    "reads a device value": Run(lambda: mlp(lambda x: x / float(abs(x.array).max()))),
    "changes Counting.calls": Run(lambda: mlp(Counting())),
    "a large NumPy array": Run(lambda: with_a_host_array(1 << 20)),
    "changes Logging.log": Run(lambda: mlp(Logging())),
    "random numbers on the host": Run(lambda: mlp(lambda x: x * (numpy.random.rand() > 0.05))),
    "backpropagates into earlier steps": Run(lambda: L.Classifier(Recurrent(unchains=False))),
    "its own update method": Run(optimizer=Halving),
    "dynamic loss scaling": Run(optimizer=scaling_dynamically),
}


@pytest.mark.parametrize("reason", EAGER_RUNS)
def test_what_cannot_be_replayed_runs_eagerly_with_one_message(reason, tmp_path):
    with pytest.warns(PerformanceWarning, match=reason) as caught:
        updater = assert_follows(dataclasses.replace(EAGER_RUNS[reason], steps=12), tmp_path)
    assert sum(each.category is PerformanceWarning for each in caught) == 1
    assert updater.report().replays == 0


def test_a_schedule_outside_the_model_is_found_at_the_next_epoch(tmp_path):
    weight = [1.0]

    def extend(trainer, model):
        weight[0] = 1.0
        trainer.extend(
            lambda _: weight.append(weight.pop() / 2), name="halve", trigger=(1, "epoch")
        )

    run = Run(lambda: mlp(lambda x: x * weight[0]), extend=extend)
    with pytest.warns(PerformanceWarning, match="a number that changes, from 0.5 to 0.25"):
        assert assert_follows(run, tmp_path).report().replays > 15


def test_a_gradient_does_not_stop_quietly_at_a_dropped_graph(tmp_path):
    trainer = Run(lambda: L.Classifier(Recurrent()), steps=8).trainer(CapturedUpdater, tmp_path)
    trainer.run()
    trainer.updater.get_optimizer("main").target.predictor.unchains = False
    with pytest.raises(RuntimeError, match="reaches into an earlier step"):
        trainer.updater.update()


def test_a_part_of_the_model_is_tuned():
    weights = []
    for updater_class in StandardUpdater, CapturedUpdater:
        clarray.random.seed(0)
        model = mlp().to_device(DEVICE)
        batches = chainer.iterators.SerialIterator(dataset(5 * BATCH), BATCH, shuffle=False)
        optimizer = optimizers.SGD().setup(model.predictor[-1])
        updater = updater_class(batches, optimizer, device=DEVICE, loss_func=model)
        for _ in range(12):
            updater.update()
        weights.append({name: p.grad for name, p in model.namedparams()})
    assert_same_values(*weights)
    assert updater.report().replays > 0


def test_a_data_set_may_draw_on_other_threads():
    def augment(example):
        time.sleep(0.001)
        return example[0] * numpy.float32(numpy.random.rand()), example[1]

    examples = chainer.datasets.TransformDataset(dataset(20 * BATCH), augment)
    with chainer.iterators.MultithreadIterator(examples, BATCH) as batches:
        updater = CapturedUpdater(batches, optimizers.SGD().setup(mlp()), device=DEVICE)
        for _ in range(30):
            updater.update()
    assert updater.report().replays >= 20


def test_lazy_weights_outlive_a_lack_of_memory(pool):
    model = mlp(L.BatchNormalization(axis=0), L.Linear(1 << 14))
    batches = chainer.iterators.SerialIterator(dataset(BATCH), BATCH)
    updater = CapturedUpdater(batches, optimizers.SGD().setup(model), device=DEVICE)
    pool.set_limit(pool.used_bytes() + (1 << 19))
    with pytest.raises(clarray.OutOfMemoryError):
        updater.update()
    pool.set_limit(0)
    updater.update()
    assert all(clarray.isfinite(parameter.array).all() for parameter in model.params())


def test_an_updater_that_is_its_own_loss_function_is_freed():
    class Updater(CapturedUpdater):
        def loss(self, *batch):
            return self.get_optimizer("main").target(*batch)

    batches = chainer.iterators.SerialIterator(dataset(BATCH), BATCH)
    updater = Updater(batches, optimizers.SGD().setup(mlp()), device=DEVICE)
    updater.loss_func = updater.loss
    for _ in range(5):
        updater.update()
    gone = weakref.ref(updater.get_optimizer("main").target)
    del updater
    gc.collect()
    assert gone() is None


def test_dropout_states_can_be_copied():
    masks = clarray.cudnn.DropoutStates(None, 3)._masks
    masks.draw(2)
    assert copy.deepcopy(masks).draw(1) == masks.draw(1) == (3, 2)


def test_a_function_hook_sees_its_steps(tmp_path):
    updater = Run().trainer(CapturedUpdater, tmp_path).updater
    for timer in [contextlib.nullcontext()] * 6 + [chainer.function_hooks.TimerHook()]:
        with timer:
            updater.update()
    assert "ReLU" in [name for name, _ in timer.call_history]


def test_a_large_batch_uploads_on_another_stream():
    images = noise(0, (3 * BATCH, 1 << 15), "float32")
    losses = {}
    for updater_class in StandardUpdater, CapturedUpdater:
        model = chainer.Link()
        with model.init_scope():
            model.scale = chainer.Parameter(numpy.ones((), "float32"))
        seen = losses[updater_class] = []
        updater = updater_class(
            chainer.iterators.SerialIterator(images, BATCH, shuffle=False),
            optimizers.SGD().setup(model),
            device=DEVICE,
            loss_func=functools.partial(lambda link, x: F.mean((x * link.scale) ** 2), model),
        )
        for _ in range(8):
            with clarray.profile() as profile:
                updater.update()
            seen.append(model.scale.array.get())
    assert_array_equal(*losses.values())
    streams = {launch.name == "upload": launch.stream for launch in profile.launches}
    assert streams[True] != streams[False]


def test_it_takes_the_standard_updaters_arguments_and_runs_on_the_host():
    assert inspect.signature(CapturedUpdater) == inspect.signature(StandardUpdater)
    model = mlp()
    batches = chainer.iterators.SerialIterator(dataset(BATCH), BATCH)
    updater = CapturedUpdater(batches, optimizers.SGD().setup(model), device=-1)
    updater.update()
    assert (updater.iteration, type(model.loss.array)) == (1, numpy.ndarray)
