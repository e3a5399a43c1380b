#pragma once

#include <cfenv>

namespace scree {

/// Gives this thread the default floating-point modes for as long as it lives. A host program may trap
/// the infinities that the kernels rely on, and its rounding or flushing to zero would change the bits.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() {
    std::fegetenv(&hosts_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatEnvironment() { std::fesetenv(&hosts_); }
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;

 private:
  std::fenv_t hosts_{};
};

}  // namespace scree
