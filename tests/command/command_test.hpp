#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/types.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "scratch_folder.hpp"

namespace scree::testing {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

struct Outcome {
  int status = -1;
  std::string out;
  std::string err;
};

/// The columns of a CSV file by name, with quotes left on.
using Columns = std::map<std::string, std::vector<std::string>>;

std::size_t occurrences(const std::string& text, const std::string& part);

/// Runs the built program in a scratch folder that holds a copy of tests/data.
class CommandTest : public ::testing::Test, protected ScratchFolder {
 protected:
  CommandTest();
  ~CommandTest() override;

  /// The shell command that runs `program` on some ranks; a single one runs without mpirun.
  static std::string on_ranks(int ranks, const std::string& program);
  static std::string program();

  void start_shell(const std::string& command);
  /// Fails the test if that does not happen in far more time than any run here needs.
  static void wait_until(const std::function<bool()>& condition);
  Outcome finish_shell();
  Outcome shell(const std::string& command);

  Outcome scree(const std::string& arguments, int ranks = 1);
  /// Expects `scree run` to succeed.
  Outcome run(const std::string& arguments, int ranks = 1);
  /// Expects exit status 2, the message once, and no change to any file.
  void expect_refusal(const std::string& arguments, const std::string& message, int ranks = 1);
  /// Expects the same final state, series and frame index.
  void expect_same_results(const std::string& folder, const std::string& other);

  /// A value as JSON text, but a string without its quotes.
  static std::string json_value(const std::string& json, const std::string& pointer);
  [[nodiscard]] std::string summary(const std::string& folder, const std::string& key) const;
  [[nodiscard]] Columns columns(const std::string& file) const;
  [[nodiscard]] std::vector<std::string> names_in(const std::string& folder) const;

 private:
  [[nodiscard]] std::map<std::string, std::string> every_file() const;

  ScratchFolder logs_;
  pid_t child_ = 0;
};

}  // namespace scree::testing
