// The primitives of neural networks, in namespace clarray::nn.
#pragma once

#include "clarray/nn/convolution.h"
