#pragma once

#include <stdexcept>

namespace scree {

/// A failure with a message for the user. Collective calls throw it on every rank, with the same text.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A fault in a scene, a file or an option. The command exits with status 2.
class InputError : public Error {
 public:
  using Error::Error;
};

}  // namespace scree
