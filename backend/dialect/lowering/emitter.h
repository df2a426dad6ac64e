// Collects the OpenCL C of one kernel, and knows how the device spells types and constants.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "dialect/lowering/divergence.h"
#include "dialect/lowering/output_flow.h"
#include "dialect/lowering/steps.h"
#include "dialect/lowering/value.h"

namespace clarray::dialect {

// Of the expression at hand in its statement. Only the first can be moved ahead of the statement.
enum class Position : uint8_t { kFirst, kLater, kConditional };

// The function that is being written.
struct FunctionText {
  struct Block {
    Step step;
    Divergence::Node control;  // whether a thread gets here
  };

  std::string name;
  std::string temporaries;  // declarations, which go first
  std::vector<Block> blocks{{{Step::kBlock}, Divergence::kNothing}};  // those that are still open
  Divergence::Node returned = Divergence::kNothing;                   // whether a thread has
  Position position = Position::kFirst;
  OutputFlow flow;
};

// What a kernel with a grid of its own needs around it.
struct GridNeeds {
  Layout shared;                // its static shared memory
  std::vector<uint32_t> lines;  // those of the user's that have checks; each has a bit
  bool drops_const = false;     // so it may write any array
  bool rounds_each_step = false;
  bool has_dynamic_shared = false;
  int64_t private_bytes = 0;  // of its local arrays and structs, with every call inlined
};

class Emitter {
 public:
  using Definitions = std::vector<std::pair<std::string_view, std::string>>;

  Emitter(std::string body_name, bool has_fp64, bool is_grid)
      : body_name_(std::move(body_name)), has_fp64_(has_fp64), is_grid_(is_grid) {}

  template <typename... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    fail_at(where, format, std::forward<Args>(args)...);
  }

  // emitter_types.cpp

  // A double keeps its type on a device without fp64, so that overloads still resolve. It is only
  // written as a float.
  Dtype on_device(Dtype dtype) const;
  std::string_view spell(Dtype dtype) const;
  std::string spell(const Type& type);
  std::string declaration(const Type& type, std::string_view name);
  Layout private_layout(const Type& type) const;
  // Whether a private one has the bytes that C++ would give it.
  bool is_faithful(const Type& type) const;
  Value literal(const Constant& constant) const;
  Value integer(int64_t value) const { return literal(integer_constant(Dtype::kInt32, value)); }

  // emitter.cpp

  // Names that clash with no other, nor with a word of OpenCL C.
  std::string local_name(std::string_view hint);
  std::string file_scope_name(std::string_view hint);
  Value temporary(const Type& type, std::string_view initializer = "");

  // Adds kernels/dialect/FILE.cl to the body, once.
  void require(std::string_view file);
  // Adds an instance of such a file, with CLARRAY_T as `type` and with names that end in `suffix`.
  void require(std::string_view file, std::string_view suffix, std::string_view type,
               Definitions definitions = {});
  // Adds the instance of a file for a dtype, and returns the name of one of its functions.
  std::string support(std::string_view file, std::string_view function, Dtype dtype,
                      Definitions definitions = {});
  // The name of a function of pointer.cl, or of its type.
  std::string pointer_support(std::string_view function, Space space);
  // The name of a function or type that is generated once for each key. It is empty at first.
  std::string& generated(const std::string& key) { return generated_[key]; }

  // The argument of `clarray_fault`, and those that a check takes (kernels/dialect/checks.cl).
  std::string_view faulting_site();
  std::string witness();

  // Counts what could see a float atomicAdd at work in far memory (kernels/dialect/atomic_add.cl).
  // The macro says in the end whether there is any.
  int& watchers_of(Space space) { return watchers_[space == Space::kShared]; }
  std::string watched_macro(Space space);

  // Fails if an expression alone is more than a kernel may be.
  void check_length(std::string_view code) const;

  void add(Step step);
  void line(std::string code) { add({Step::kLine, std::move(code)}); }
  void declare(const Value& variable, std::string initial_value);
  // Runs `code`, which is a barrier or leads to one, ahead of the statement at hand.
  void wait(std::string code);
  void barrier() { wait("barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)"); }
  Step& open(Step::Kind kind);
  // Gives the open step its condition. The steps in it from `first` on are that condition's.
  void set_condition(std::string code, size_t first = 0);
  Step& open_step() { return function.blocks.back().step; }
  void close();

  // Tell the analysis of divergence that a variable gets the value of `code`, or any value.
  void note_write(std::string_view place, std::string_view code);
  void note_unknown_write(std::string_view place) { note_write(place, "get_local_id"); }

  void add_to_file(std::string code);
  // Adds `function` to the file, and leaves it empty. Returns whether it waits at a barrier.
  bool finish_function(std::string result, std::string_view name,
                       const std::vector<std::string>& parameters);

  // The same for statements that the caller wraps.
  std::string finish_statements();

  const std::string& body_name() const { return body_name_; }
  bool is_grid() const { return is_grid_; }
  bool is_divergent() const { return divergence_.is_divergent(); }
  std::string source() const;
  bool may_fault() const { return may_fault_; }

  // Moves to a construct. Errors and faults in clarray's own source go to the user's last one.
  void move_to(Location place) {
    where = place;
    if (place.section && !place.section->blamed) user_where = place;
  }

  Location where, user_where;
  FunctionText function;
  GridNeeds grid;
  size_t side_effects = 0;  // counts the expressions that may change something
  bool has_checks = true;
  bool has_private_memory = false;  // an array, a struct, or a variable whose address is taken

 private:
  void add_guarded(std::string_view file, std::string_view suffix, const Definitions& definitions);
  void check_size(size_t more_bytes);
  void check_code(std::string_view code);
  void note_jump(const Step& jump);
  std::string define_struct(const Struct& definition);

  std::string body_name_;
  bool has_fp64_, is_grid_;
  bool may_fault_ = false;
  int names_ = 0;
  int watchers_[2] = {};
  std::map<Space, std::string> watched_macros_;
  size_t generated_bytes_ = 0;
  std::set<std::string> guards_;
  std::map<std::string, std::string> generated_;
  std::map<uint32_t, size_t> line_bits_;
  std::string support_;
  std::vector<std::variant<std::string, Routine>> file_;
  Divergence divergence_;
};

std::string comma_separated(const std::vector<std::string>& items);

std::string field_name(const Struct& owner, const Field& field);

// "__global ", or nothing for private memory.
std::string_view qualifier_of(Space space);

}  // namespace clarray::dialect
