#include "engine/grouping.h"

#include "engine/plan.h"

namespace clarray::engine {
namespace {

// Past these, a kernel runs out of registers or takes long to compile.
constexpr int kMostOperands = 64;
constexpr size_t kMostSourceBytes = size_t{64} << 10;

// A core repeats what follows it for each of a work-item's many sums.
constexpr size_t kMostAfterCore = 6;
constexpr size_t kMostBytesAfterCore = size_t{6} << 10;

// A body with a loop is bound by its arithmetic, and a raw output needs a launch to itself.
bool can_fuse(const Pending& pending) {
  const dialect::Body& body = *pending.command.body;
  return !pending.runs_alone && !body.loops &&
         std::none_of(body.parameters.begin(), body.parameters.end(), [](const auto& parameter) {
           return parameter.passing == dialect::Passing::kRawOutput;
         });
}

Group group_of_one(const Graph& graph, int node) {
  const dialect::Body& body = *graph.command(node).body;
  Group group{node, node};
  group.members.set(node);
  group.barriers = graph.nodes[node].barriers;
  group.operands = static_cast<int>(body.parameters.size());
  group.source_bytes = body.source.size();
  group.draws = body.random_key >= 0;
  if (!graph.command(node).geometry.numbers.empty()) group.with_geometry = node;
  group.can_feed_reduction =
      !body.uses_index && !body.may_fault && !has_raw_parameter(body) && group.with_geometry < 0;
  return group;
}

class Grouper {
 public:
  Grouper(const Graph& graph, const Tuning& tuning, Reach reach)
      : graph_(graph),
        tuning_(tuning),
        reach_(reach),
        most_operands_(std::min(kMostOperands, most_operands(tuning))) {
    groups_.reserve(graph.size());
  }

  void add(int node) {
    Group group = group_of_one(graph_, node);
    const CommandSet& needs = graph_.nodes[node].needs;
    for (size_t n = 0; n < groups_.size() && needs.any(); ++n) {
      if ((groups_[n].members & needs).any()) {
        group.ancestors |= groups_[n].members | groups_[n].ancestors;
      }
    }
    if (needs.any() && reach_ != Reach::kOne && can_fuse(*graph_.nodes[node].pending))
      join_producers(group, node);
    groups_.push_back(group);
  }

  std::vector<Group> take() { return std::move(groups_); }

 private:
  // The latest producer goes first, since it may depend on the others.
  void join_producers(Group& group, int node) {
    for (auto n = static_cast<int>(groups_.size()) - 1; n >= 0; --n) {
      if (reach_ == Reach::kConsecutive && n + size_t{1} < groups_.size()) return;
      Group& producer = groups_[n];
      int handed_on = 0;
      for (size_t k = 0; k < graph_.command(node).operands.size(); ++k) {
        const int source = graph_.use(node, k).producer;
        if (source >= 0 && producer.members[source]) ++handed_on;
      }
      if (handed_on == 0 || !can_join(producer, group)) continue;
      const int operands = producer.operands + group.operands - handed_on;
      if (operands > most_operands_ ||
          producer.source_bytes + group.source_bytes > kMostSourceBytes) {
        producer.is_cut_short = group.is_cut_short = true;
        continue;
      }
      group.operands = operands;
      absorb(group, producer);
      groups_.erase(groups_.begin() + n);
    }
  }

  bool can_join(const Group& producer, const Group& group) const {
    const Pending& last = *graph_.nodes[producer.last].pending;
    const Pending& consumer = *graph_.nodes[group.last].pending;
    if (!can_fuse(last) || last.command.reduced || last.queue != consumer.queue) return false;
    if (last.tape != consumer.tape) return false;
    if (last.ends_group || (producer.with_geometry >= 0 && group.with_geometry >= 0)) return false;
    if (consumer.command.reduced && (!producer.can_feed_reduction || !lies_one_way(producer) ||
                                     has_short_rows(consumer.command))) {
      return false;
    }
    if (draws_for_gather(producer, consumer.command)) return false;
    const CommandSet members = producer.members | group.members;
    if (!suits_core(producer, group)) return false;
    if (((producer.barriers | group.barriers) & members).any()) return false;
    const CommandSet before = (producer.ancestors | group.ancestors) & ~members;
    return std::none_of(groups_.begin(), groups_.end(), [&](const Group& between) {
      return (between.members & before).any() && (between.ancestors & members).any();
    });
  }

  // A core comes first, and is followed by a few cheap ops, such as a bias and an activation. They
  // may read no other whole array, since a core has too few work-items to hide the wait for one.
  bool suits_core(const Group& producer, const Group& group) const {
    const auto has_core = [&](int node) { return graph_.command(node).body->core != nullptr; };
    if (!has_core(producer.first) && !has_core(group.first)) return true;
    const Group joined{std::min(producer.first, group.first), group.last,
                       producer.members | group.members};
    bool suits = has_core(joined.first) && joined.members.count() <= kMostAfterCore + 1 &&
                 producer.source_bytes + group.source_bytes <= kMostBytesAfterCore;
    joined.for_members([&](int node) {
      if (node == joined.first) return;
      const KernelCommand& command = graph_.command(node);
      suits = suits && !has_raw_parameter(*command.body) && !command.body->may_fault;
      command.for_arrays([&](size_t n, const Array& array, dialect::Passing passing) {
        const int source = graph_.use(node, n).producer;
        suits = suits && (!is_read(passing) || (source >= 0 && joined.members[source]) ||
                          array.size() < command.shape.product() || may_repeat_elements(array));
      });
    });
    return suits;
  }

  // A CPU draws in vectors, and waits for many of a gather's cache misses at once. In one loop it
  // would do neither.
  bool draws_for_gather(const Group& producer, const KernelCommand& consumer) const {
    return tuning_.loops_in_runs && producer.draws && has_raw_parameter(*consumer.body);
  }

  // A CPU reduces along or across rows, and cannot vectorise short ones. A map can.
  bool has_short_rows(const KernelCommand& reduction) const {
    const Dims& shape = reduction.shape;
    return tuning_.loops_in_runs && shape.product() >= tuning_.least_steps &&
           shape.back() <= tuning_.short_row && !Plan(reduction, tuning_).summation.by_rows;
  }

  // A reduction has no tiles, so it would read a transposed array slowly.
  bool lies_one_way(const Group& group) const {
    AxisSet axes;
    group.for_members([&](int node) {
      const KernelCommand& command = graph_.command(node);
      command.for_arrays([&](size_t, const Array& array, dialect::Passing) {
        const int axis = fastest_axis(command.shape, broadcast_strides(array, command.shape));
        if (axis >= 0) axes.set(axis);
      });
    });
    return axes.count() <= 1;
  }

  void absorb(Group& group, const Group& producer) {
    group.first = std::min(group.first, producer.first);
    group.with_geometry = std::max(group.with_geometry, producer.with_geometry);
    group.members |= producer.members;
    group.ancestors |= producer.ancestors;
    group.barriers |= producer.barriers;
    group.source_bytes += producer.source_bytes;
    group.can_feed_reduction = group.can_feed_reduction && producer.can_feed_reduction;
    group.is_cut_short = group.is_cut_short || producer.is_cut_short;
    group.draws = group.draws || producer.draws;
    for (Group& other : groups_) {
      if ((other.ancestors & group.members).any())
        other.ancestors |= group.members | group.ancestors;
    }
  }

  const Graph& graph_;
  const Tuning& tuning_;
  Reach reach_;
  int most_operands_;
  std::vector<Group> groups_;
};

}  // namespace

std::vector<Group> find_groups(const Graph& graph, const Tuning& tuning, Reach reach) {
  Grouper grouper(graph, tuning, reach);
  for (int node = 0; node < graph.size(); ++node) {
    if (graph.nodes[node].is_live) grouper.add(node);
  }
  return grouper.take();
}

}  // namespace clarray::engine
