// Collects the OpenCL C of one body, and knows how the device spells types and constants.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "dialect/lowering/output_flow.h"
#include "dialect/lowering/value.h"

namespace clarray::dialect {

// The function that is being written.
struct FunctionText {
  std::string temporaries;  // declarations, which go first
  std::string statements;
  int indent = 1;
  OutputFlow flow;
};

class Emitter {
 public:
  using Definitions = std::vector<std::pair<std::string_view, std::string>>;

  Emitter(std::string body_name, bool has_fp64)
      : body_name_(std::move(body_name)), has_fp64_(has_fp64) {}

  template <typename... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    fail_at(where, format, std::forward<Args>(args)...);
  }

  // A double keeps its type on a device without fp64, so that overloads still resolve. It is only
  // written as a float.
  Dtype on_device(Dtype dtype) const;
  std::string_view spell(Dtype dtype) const;
  std::string declaration(const Type& type, std::string_view name = "") const;
  Value literal(const Constant& constant) const;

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
  // The argument of a call that may record a fault.
  std::string_view faulting_site();

  void line(std::string_view code);
  void open(std::string_view header);
  void close(std::string_view trailer = "");
  void add_to_file(std::string_view code);
  // Adds `function` to the file, and leaves it empty.
  void finish_function(std::string_view result, std::string_view name,
                       const std::vector<std::string>& parameters);

  const std::string& body_name() const { return body_name_; }
  std::string source() const { return support_ + file_; }
  bool may_fault() const { return may_fault_; }

  Location where;  // of the construct at hand, for errors
  FunctionText function;
  size_t side_effects = 0;  // counts the expressions that may change something

 private:
  void add_guarded(std::string_view file, std::string_view suffix, const Definitions& definitions);
  void check_size(size_t more_bytes);

  std::string body_name_;
  bool has_fp64_;
  bool may_fault_ = false;
  int names_ = 0;
  size_t generated_bytes_ = 0;
  std::set<std::string> guards_;
  std::string support_, file_;
};

std::string comma_separated(const std::vector<std::string>& items);

}  // namespace clarray::dialect
