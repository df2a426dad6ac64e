#include "engine/launcher.h"

#include "clarray/error.h"
#include "engine/capture/tape.h"
#include "engine/placement.h"
#include "runtime/status.h"

namespace clarray::engine {
namespace {

using runtime::check;

// The `first_group` of a batch's unused part, which no work-group reaches.
constexpr int64_t kUnreachedGroup = -(int64_t{1} << 30);

double steps_of(const Launch& launch) {
  double steps = 0;
  for (const std::shared_ptr<Job>& job : launch.jobs) steps += estimate_steps(*job->command);
  return launch.stage.from_partials == 0 ? steps : 0;
}

void hand_over_blocks(const Job& job, Tape* tape) {
  for (int n = 0; n < job.plan.operand_count(); ++n) {
    if (job.donors[n] < 0) continue;
    runtime::Allocation &heir = job.array(n)->allocation(),
                        &donor = job.array(job.donors[n])->allocation();
    heir.take_block_from(donor);
    if (tape != nullptr) tape->hand_over(donor, heir);
  }
}

}  // namespace

Launcher::Launcher(int device, const Tuning& tuning)
    : device_(device), context_(runtime::Context::of(device)), tuning_(tuning) {
  fault_record.buffer = buffer_holding(context_.handle(), std::string(sizeof(FaultRecord), '\0'));
}

void Launcher::plan_first_stage(Launch& launch) const {
  launch.group_size = launch.kernel->group_size;
  launch.stage = first_stage(launch.first().plan, tuning_, launch.group_size);
  for (size_t n = 1; n < launch.jobs.size(); ++n) {
    launch.stage.groups += first_stage(launch.jobs[n]->plan, tuning_, launch.group_size).groups;
  }
  launch.partials_out.reset();
}

// Each piece is short, so that a display's watchdog does not kill it. A batch is short already.
int64_t Launcher::next_groups(const Launch& launch) const {
  const Stage& stage = launch.stage;
  if (launch.parts > 1) return stage.groups;
  return std::min(stage.groups - stage.first_group,
                  groups_per_launch(launch.first().plan, tuning_, stage.groups, launch.group_size,
                                    steps_of(launch)));
}

double Launcher::next_steps(Launch& launch) const {
  if (launch.group_size == 0) plan_first_stage(launch);
  return steps_of(launch) * static_cast<double>(next_groups(launch)) /
         static_cast<double>(launch.stage.groups);
}

void Launcher::claim_fault_record(runtime::Queue& queue, const std::shared_ptr<FaultInbox>& inbox) {
  claim(&fault_record, queue);
  suspects.add(inbox);
}

// With no queue, the job's buffers are left out.
void Launcher::add_job(Arguments& arguments, const Job& job, const Stage& stage,
                       runtime::Queue* queue) {
  for (int n = 0; n < job.plan.operand_count(); ++n) {
    if (const Array* array = job.array(job.donors[n] < 0 ? n : job.donors[n])) {
      queue != nullptr ? arguments.add_memory(array->allocation(), *queue)
                       : arguments.add_buffer(nullptr);
    } else {
      arguments.add_scalar(*job.command->operands[n].scalar());
    }
  }
  if (job.command->body->may_fault) {
    for (const std::shared_ptr<Pending>& source : job.sources) {
      if (queue != nullptr) claim_fault_record(*queue, source->inbox);
    }
    arguments.add_fault_record(fault_record.buffer.get());
  }
  arguments.add_numbers(job.plan, stage, context_.handle());
}

// A part that an earlier launch used must not keep its buffers, which may be gone.
void Launcher::add_batch(Arguments& arguments, const Launch& launch) {
  const int count = static_cast<int>(launch.jobs.size());
  int& parts_in_use = launch.kernel->parts_in_use;
  const int parts_set = parts_in_use =
      launch.tape() != nullptr ? launch.parts : std::max(parts_in_use, count);
  int64_t groups_before = 0;
  for (int part = 0; part < parts_set; ++part) {
    const Job& job = *launch.jobs[part < count ? part : 0];
    Stage stage = first_stage(job.plan, tuning_, launch.group_size);
    stage.first_group = part < count ? -groups_before : kUnreachedGroup;
    groups_before += stage.groups;
    add_job(arguments, job, stage, part < count ? &launch.queue() : nullptr);
  }
  parts_in_use = count;
  arguments.skip_to(arguments.count() / parts_set * launch.parts);
}

void Launcher::place_arrays(Launch& launch) {
  for (const std::shared_ptr<Job>& job : launch.jobs) {
    job->command->for_arrays([&](size_t n, const Array& array, dialect::Passing) {
      if (job->donors[n] < 0) place(array.allocation(), launch.queue(), context_.pool());
    });
  }
  const Plan& plan = launch.first().plan;
  if (!plan.is_reduction() || launch.stage.splits <= 1) return;
  if (!launch.partials_out) {
    launch.partials_out = std::make_shared<runtime::Allocation>(
        device_,
        plan.outer.shape.product() * launch.stage.splits * plan.command->body->accumulator_bytes);
  }
  place(*launch.partials_out, launch.queue(), context_.pool());
}

cl::Event Launcher::enqueue(const cl::Kernel& kernel, runtime::Queue& queue, size_t items,
                            size_t group_size) const {
  cl::Event event;
  check(clEnqueueNDRangeKernel(queue.handle().get(), kernel.get(), 1, nullptr, &items, &group_size,
                               0, nullptr, timeline.is_on() ? &event() : nullptr),
        "clEnqueueNDRangeKernel");
  return event;
}

void Launcher::enqueue_piece(Launch& launch, int64_t groups) {
  const Plan& plan = launch.first().plan;
  const Stage& stage = launch.stage;
  runtime::Queue& queue = launch.queue();
  timeline.prepare(queue);
  place_arrays(launch);
  Tape* tape = launch.tape();
  ArgumentLog log;
  Arguments arguments(launch.kernel->handle, tape != nullptr ? &log : nullptr);
  if (launch.parts > 1) {
    add_batch(arguments, launch);
  } else {
    add_job(arguments, launch.first(), stage, &queue);
  }
  if (plan.is_reduction()) {
    for (const auto* partials : {&launch.partials_in, &launch.partials_out}) {
      *partials ? arguments.add_memory(**partials, queue) : arguments.add_buffer(nullptr);
    }
    if (tuning_.cooperative) {
      arguments.add_local_memory(launch.group_size * plan.local_bytes_per_item());
    }
  }
  const auto local = static_cast<size_t>(launch.group_size);
  const size_t global = local * groups;
  const cl::Event event = enqueue(launch.kernel->handle, queue, global, local);
  if (!timeline.is_on() && tape == nullptr) return;
  const int ops =
      launch.has_begun ? 0 : static_cast<int>(launch.jobs.size() * launch.first().sources.size());
  if (timeline.is_on()) timeline.add(launch.label(), ops, queue, {}, event);
  if (tape == nullptr) return;
  tape->add({launch.label(), ops, next_steps(launch), global, local, launch.kernel->handle,
             std::move(log)});
}

bool Launcher::enqueue_next(Launch& launch) {
  Kernel& kernel = *launch.kernel;
  if (kernel.is_cramped && tuning_.cooperative && launch.is_fused() &&
      launch.first().plan.is_reduction()) {
    throw DeviceError("smaller work-groups would change how a fused sum rounds",
                      CL_INVALID_WORK_GROUP_SIZE);
  }
  const int64_t groups = next_groups(launch);
  try {
    enqueue_piece(launch, groups);
  } catch (const DeviceError& error) {
    // A driver may refuse a size that it reported. If the kernel has never run, nothing is half
    // done.
    if (!runtime::is_refused_group(error.status) || kernel.has_run) throw;
    if (launch.group_size == 1 || launch.first().plan.form == Form::kCore) throw;
    kernel.group_size = launch.group_size / 2;
    kernel.is_cramped = true;
    plan_first_stage(launch);
    return false;
  }
  kernel.has_run = launch.has_begun = true;

  Stage& stage = launch.stage;
  stage.first_group += groups;
  if (stage.first_group < stage.groups) return false;
  launch.partials_in = std::move(launch.partials_out);
  if (stage.splits > 1) {
    stage = next_stage(launch.first().plan, tuning_, launch.group_size, stage);
    return false;
  }
  for (const std::shared_ptr<Job>& job : launch.jobs) hand_over_blocks(*job, launch.tape());
  return true;
}

}  // namespace clarray::engine
