// Random numbers. The package clarray.random gives them NumPy's names and arguments.
#include "clarray/random.h"

#include "convert.h"

namespace clarray::python {
namespace {

// Data on the host goes to the device of the parameters that are not.
std::vector<Operand> to_parameters(const py::tuple& objects) {
  int device = current_device();
  for (const py::handle object : objects) {
    if (const NdarrayObject* ndarray = as_ndarray(object)) device = ndarray->array.device();
  }
  std::vector<Operand> parameters;
  for (const py::handle object : objects) {
    const bool is_data = as_ndarray(object) == nullptr && PySequence_Check(object.ptr()) != 0;
    parameters.push_back(is_data ? from_data(object, std::nullopt, device) : to_operand(object));
  }
  return parameters;
}

// With `waits`, a bad element of an array raises at once.
Array sample(RandomState& state, std::string_view name, const py::tuple& objects,
             const std::optional<Dims>& size, Dtype dtype, bool waits) {
  const std::vector<Operand> parameters = to_parameters(objects);
  Array result = state.sample(find_distribution(name), parameters, size, dtype);
  const auto is_array = [](const Operand& parameter) { return parameter.array() != nullptr; };
  if (waits && std::any_of(parameters.begin(), parameters.end(), is_array)) {
    Stream::current(result.device()).synchronize();
  }
  return result;
}

}  // namespace

void bind_random(py::module_& module) {
  py::class_<RandomState>(module, "RandomState")
      .def(py::init<std::optional<uint64_t>>())
      .def("seed", &RandomState::seed)
      .def_property_readonly("key", &RandomState::key)
      .def_property("counter", &RandomState::counter, &RandomState::set_counter)
      .def("advance", &RandomState::advance)
      .def("random", &RandomState::random)
      .def("standard_normal", &RandomState::standard_normal)
      .def("fill", &RandomState::fill)
      .def("uniform", &RandomState::uniform)
      .def("normal", &RandomState::normal)
      .def("integers", &RandomState::integers)
      .def("sample", sample)
      .def("dirichlet", &RandomState::dirichlet)
      .def("permutation", py::overload_cast<int64_t>(&RandomState::permutation))
      .def("permuted", py::overload_cast<const Array&>(&RandomState::permutation))
      .def("permutations", &RandomState::permutations)
      .def("choice", &RandomState::choice);
  py::list names;
  for (const Distribution& distribution : distributions()) names.append(distribution.name);
  module.attr("distributions") = names;
}

}  // namespace clarray::python
