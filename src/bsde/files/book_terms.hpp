#pragma once

#include <functional>
#include <string_view>

namespace yoke::bsde {

/// Whether a column of this name is likely to hold something that changes a price, so that it may
/// not be left unread without the user's word. `has_column` says which of ours the book has.
bool suggests_a_term(std::string_view name,
                     const std::function<bool(std::string_view)>& has_column);

}  // namespace yoke::bsde
