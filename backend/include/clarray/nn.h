// The primitives of neural networks, in namespace clarray::nn.
#pragma once

#include "clarray/nn/activation.h"
#include "clarray/nn/batch_norm.h"
#include "clarray/nn/convolution.h"
#include "clarray/nn/dropout.h"
#include "clarray/nn/labels.h"
#include "clarray/nn/pooling.h"
#include "clarray/nn/recurrent.h"
#include "clarray/nn/spatial_transformer.h"
