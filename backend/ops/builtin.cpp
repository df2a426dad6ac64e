#include "ops/builtin.h"

#include <mutex>
#include <unordered_map>

#include "dialect/spelling.h"

namespace clarray::ops {
namespace {

dialect::Body build(const std::string& name, Recipe recipe) {
  const Dtype dtype = recipe.dtype;
  Macros macros = {{"NAME", name},
                   {"LOCAL(x)", name + "_##x"},
                   {"T", std::string(dialect::value_type(dtype))},
                   {"U", itemsize(dtype) == 8 ? "ulong" : "uint"},
                   {"IS_FLOAT", flag(is_float(dtype))},
                   {"IS_SIGNED", flag(kind_of(dtype) == Kind::kSigned)}};
  macros.insert(macros.end(), recipe.macros.begin(), recipe.macros.end());
  if (is_complex(dtype)) {
    recipe.body.source = dialect::with_macros(dialect::complex_macros(dtype), recipe.body.source);
  }
  recipe.body.name = name;
  recipe.body.source = dialect::with_macros(macros, recipe.body.source);
  return std::move(recipe.body);
}

}  // namespace

const engine::BodyPtr& builtin_body(const std::string& name,
                                    const std::function<Recipe()>& recipe) {
  static std::mutex mutex;
  static std::unordered_map<std::string, engine::BodyPtr> bodies;
  const std::lock_guard lock(mutex);
  engine::BodyPtr& body = bodies[name];
  if (!body) body = std::make_shared<dialect::Body>(build(name, recipe()));
  return body;
}

std::string typed_name(std::string_view name, Dtype dtype) {
  return std::string(name).append("_").append(name_of(dtype));
}

}  // namespace clarray::ops
