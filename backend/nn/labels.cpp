#include "clarray/nn/labels.h"

#include "ops/builtin.h"
#include "runtime/fail.h"
#include "runtime/kernel_files.h"

namespace clarray::nn {

Array checked_labels(const Array& labels, int64_t classes, std::optional<int64_t> ignored) {
  using ops::Passing;
  const Dtype dtype = labels.dtype();
  if (kind_of(dtype) != Kind::kSigned) {
    fail<TypeError>("checked_labels: labels must be signed integers, not {}", name_of(dtype));
  }
  if (classes < 1) fail<ValueError>("checked_labels: there cannot be {} classes", classes);
  const engine::BodyPtr& body = ops::builtin_body(ops::typed_name("check_labels", dtype), [&] {
    dialect::Body check;
    check.source = runtime::kernel_file("nn/labels.cl");
    check.parameters = {{dtype, Passing::kInput},
                        {Dtype::kInt64, Passing::kInput},
                        {Dtype::kInt64, Passing::kInput},
                        {dtype, Passing::kOutput}};
    check.may_fault = true;
    return ops::Recipe{dtype, check};
  });
  const int64_t stand_in = ignored && Scalar(*ignored).fits(dtype) ? *ignored : 0;
  Array checked(labels.shape(), dtype, labels.device());
  engine::submit("check_labels", {body, labels.shape(), {labels, classes, stand_in, checked}});
  return checked;
}

}  // namespace clarray::nn
