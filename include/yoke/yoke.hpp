#pragma once

#include "yoke/bsde.hpp"
#include "yoke/cholesky.hpp"
#include "yoke/context.hpp"
#include "yoke/distributed.hpp"
#include "yoke/error.hpp"
#include "yoke/fft.hpp"
#include "yoke/lu.hpp"
#include "yoke/matrix_view.hpp"
#include "yoke/ordering.hpp"
#include "yoke/pricing.hpp"
#include "yoke/sparse_view.hpp"
#include "yoke/transpose.hpp"
