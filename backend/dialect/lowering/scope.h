// What names stand for.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <variant>
#include <vector>

#include "dialect/lowering/value.h"
#include "dialect/syntax/tree.h"

namespace clarray::dialect {

// A name that stands for no value here, and why.
struct Unavailable {
  std::string reason;
};

// `i` or one of its kin.
struct ElementIndex {
  Value value;
};

// A const outside any function whose value is no literal. It is worked out wherever it is used.
struct Computed {
  const Declarator* declarator;
  Scope* scope;
};

// A pointer that was declared with no value but null. Its first use gives it its space, and fills
// in its declaration.
struct LatePointer {
  Value variable;
  std::string declaration;
};

// A `__device__` or `__constant__` variable, which lives in an array of its module's.
struct ModuleVariable {
  std::string name;
  Type type;
  std::string initial_bytes;   // the rest are zero
  std::optional<size_t> slot;  // among those that the kernel uses
};

struct Overload {
  const Function* function;
  Scope* scope;  // that it was declared in
  size_t order;  // a function sees the overloads up to its own
};
using Overloads = std::vector<Overload>;

struct Template;

// A Scope is a namespace.
using Symbol =
    std::variant<Type, Value, ElementIndex, Unavailable, Computed, std::shared_ptr<LatePointer>,
                 ModuleVariable*, const Field*, Overloads, Template*, Scope*>;
using Symbols = std::unordered_map<std::string_view, Symbol>;

// Of a struct, an alias or a variable.
struct Template {
  std::string_view name;
  const Statement* primary;
  Scope* scope;
  Statements specializations;
  std::map<std::string, Symbol> instances;
};

struct Scope : std::enable_shared_from_this<Scope> {
  explicit Scope(Scope* outer, Symbols names = {})
      : parent(outer ? outer->shared_from_this() : nullptr), symbols(std::move(names)) {}

  const Symbol* find_own(std::string_view name) const {
    const auto found = symbols.find(name);
    return found == symbols.end() ? nullptr : &found->second;
  }

  std::shared_ptr<Scope> parent;
  Symbols symbols;
  std::vector<Scope*> used;                                 // by `using namespace`
  std::unordered_map<std::string_view, size_t> prototypes;  // the order of a name's first
  bool is_namespace = false;
  std::string prefix;  // of a namespace's names, such as "a::b::"

  // Of a struct's scope.
  Struct* owner = nullptr;
  Template* origin = nullptr;
  std::vector<Symbol> arguments;  // of the template
};

// Equal for two template arguments just when they are the same.
std::string signature(const Symbol& template_argument);

// The same, but the spaces of pointers do not count.
bool is_same_argument(const Symbol& a, const Symbol& b);

}  // namespace clarray::dialect
