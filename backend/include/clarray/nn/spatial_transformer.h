// A spatial transformer: a grid of points for each image, and bilinear samples at those points.
//
// Images `x` are (batch, channels, height, width). A grid is (batch, rows, columns, 2), and gives
// each point's place across and then down, from -1 at the centre of the first pixel to 1 at that of
// the last. All arrays have the same float dtype and any strides.
#pragma once

#include "clarray/array.h"

namespace clarray::nn {

// theta @ (across, down, 1) for `size` = (rows, columns) evenly spaced points. `theta` is
// (batch, 2, 3).
Array affine_grid(const Array& theta, const Dims& size);
Array affine_grid_gradient(const Array& ggrid);

// (batch, channels, rows, columns). An image is zero all round, and a NaN place gives NaN.
Array grid_sample(const Array& x, const Array& grid);

struct GridSampleGradients {
  Array x, grid;
};

// The bits repeat, however many points share a pixel.
GridSampleGradients grid_sample_gradient(const Array& x, const Array& grid, const Array& gy);

}  // namespace clarray::nn
