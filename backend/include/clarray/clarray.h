// All of clarray's C++ API.
#pragma once

#include "clarray/array.h"
#include "clarray/creation.h"
#include "clarray/device.h"
#include "clarray/error.h"
#include "clarray/fusion.h"
#include "clarray/indexing.h"
#include "clarray/manipulation.h"
#include "clarray/products.h"
#include "clarray/profile.h"
#include "clarray/promotion.h"
#include "clarray/random.h"
#include "clarray/reduction.h"
#include "clarray/transfer.h"
#include "clarray/ufunc.h"
#include "clarray/user_kernel.h"
#include "clarray/views.h"
