#include "command/command_test.hpp"

namespace scree::testing {
namespace {

class Export : public CommandTest {
 protected:
  void export_to(const std::string& source, const std::string& target) {
    const Outcome outcome = scree("export " + source + " " + target);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
  }

  /// Imports a file into a scene that takes no step, and exports the result.
  Columns imported(const std::string& file, const std::string& more_keys = "") {
    write("again.toml",
          "time = { step = 0.005, end = 0 }\nmaterials.other.density = 1\n[[import]]\nfile = '" + file +
              "'\n" + more_keys);
    run("again.toml --overwrite", 2);
    export_to("again.out", "again.csv");
    return columns("again.csv");
  }
};

void expect_near(const Columns& found, const Columns& wanted, const std::vector<std::string>& names,
                 double tolerance) {
  ASSERT_EQ(found.at("id"), wanted.at("id"));
  for (const std::string& name : names) {
    for (std::size_t row = 0; row < wanted.at(name).size(); ++row) {
      ASSERT_NEAR(std::stod(found.at(name)[row]), std::stod(wanted.at(name)[row]), tolerance) << name;
    }
  }
}

// In free fall nothing overlaps, so an import has nothing to relax.
constexpr const char* falling = "pour.toml --set time.end=0.02";

TEST_F(Export, CsvIsInIdOrderAndExact) {
  run(falling, 2);
  ASSERT_EQ(scree("export pour.out end.csv", 2).status, 0);
  EXPECT_THAT(read("end.csv"),
              ::testing::StartsWith("id,name,shape,radius,mass,x,y,z,qw,qx,qy,qz,vx,vy,vz,wx,wy,wz\n"
                                    "4,ball,sphere,0.06,"));
  const Columns bodies = columns("end.csv");
  EXPECT_EQ(std::to_string(bodies.at("id").size()), summary("pour.out", "bodies"));
  EXPECT_TRUE(
      std::ranges::is_sorted(bodies.at("id"), {}, [](const std::string& id) { return std::stoull(id); }));
  const Columns series = columns("pour.out/series.csv");
  for (const std::string name : {"x", "z", "qy", "vx", "wy"}) {
    EXPECT_EQ(bodies.at(name).front(), series.at("ball." + name).back());
  }
}

TEST_F(Export, EveryFormatImportsAgain) {
  run(falling);
  export_to("pour.out", "end.csv");
  const Columns wanted = columns("end.csv");
  for (const std::string file : {"end.csv", "end.data", "end.dump"}) {
    SCOPED_TRACE(file);
    export_to("pour.out/checkpoints/step-000000000004.h5", file);
    expect_near(imported(file), wanted, {"radius", "mass", "x", "y", "z", "vx", "vy", "vz", "wx", "wy", "wz"},
                1e-12);
    EXPECT_EQ(json_value(scree("inspect --json " + file, 2).out, "bodies"), summary("pour.out", "bodies"));
  }
}

TEST_F(Export, ACheckpointImportsWithWrappedPositions) {
  run("pour.toml --set time.end=0.1");
  export_to("pour.out", "end.csv");
  const Columns wanted = columns("end.csv");
  const Columns found = imported("pour.out/checkpoints/step-000000000020.h5");
  expect_near(found, wanted, {"radius", "mass", "qw", "qx", "qy", "qz", "vx", "vy", "vz", "wx", "wy", "wz"},
              1e-12);
  expect_near(found, wanted, {"x", "y", "z"}, 1e-3);
}

TEST_F(Export, FixedBodiesAreLeftOutOfCsvAndGetTheirOwnLammpsType) {
  write("bed.csv", "id,type,x,y,z,radius\n5000000001,1,0,0,0,0.5\n5000000002,2,2,0,0,0.5\n");
  EXPECT_THAT(imported("bed.csv", "fixed_types = [1]\n").at("id"), ElementsAre("5000000002"));
  export_to("again.out", "bed.data");
  EXPECT_THAT(read("bed.data"), HasSubstr("\n5000000001 2 1 "));
  std::filesystem::copy(path("again.out/checkpoints/step-000000000000.h5"), path("bed.h5"));
  EXPECT_THAT(imported("bed.h5").at("id"), ElementsAre("5000000002"));
}

const std::string tamped = R"(
gravity = [0, 0, 0]
time = { step = 0.005, end = 0.02 }
materials.m.density = 1000
[[body]]
shape = "plane"
[[body]]
name = "tamper"
shape = "box"
size = [1, 1, 1]
position = [0, 0, 5]
until = 0.01
[[body]]
name = "ball"
shape = "sphere"
radius = 0.1
mass = 1
position = [0, 0, 3]
[[fill]]
radius = 0.1
count = 5
region = { min = [0, 0, 0], max = [1, 1, 1] }
)";
const std::string tamped_checkpoint = "tamped.out/checkpoints/step-000000000004.h5";

TEST_F(Export, OnlyTheBodiesThatAreLeftMustBeSpheresAndACheckpointHasTheirLammpsTypes) {
  write("tamped.toml", tamped);
  run("tamped.toml");
  export_to("tamped.out", "bed.data");
  const std::vector<std::string> of_fill = imported("bed.data", "fixed_types = [1]\n").at("id");
  EXPECT_EQ(of_fill.size(), 5);
  EXPECT_EQ(imported(tamped_checkpoint, "fixed_types = [1]\n").at("id"), of_fill);
}

TEST_F(Export, AHollowSphereIsNoAtom) {
  write("tamped.toml", tamped);
  run("tamped.toml --set 'body.ball.inertia=[0.006, 0.006, 0.006]'");
  EXPECT_THAT(scree("export tamped.out bed.data", 2).err, HasSubstr("\"ball\" is not one"));
  write("again.toml", "time = { step = 0.005, end = 0 }\nmaterials.m.density = 1\n[[import]]\nfile = '" +
                          tamped_checkpoint + "'\n");
  expect_refusal("run again.toml", "importing \"ball\" is not supported", 2);
}

TEST_F(Export, LammpsReadsTheDataFile) {
  if (shell("sh -c 'command -v lmp'").status != 0) {
    GTEST_SKIP() << "LAMMPS is not installed";
  }
  run("pour.toml --set time.end=0.2");
  export_to("pour.out", "end.data");
  write("in.lammps",
        "units si\natom_style sphere\nboundary p f f\nread_data end.data\ncompute spin all erotate/sphere\n"
        "thermo_style custom c_spin ke\nrun 0\nprint \"energy $(ke+c_spin:%.15g)\" file energy.txt\n");
  const Outcome outcome = shell("lmp -in in.lammps -log none");
  ASSERT_EQ(outcome.status, 0) << outcome.out;
  const double energy = std::stod(columns("pour.out/series.csv").at("kinetic_energy").back());
  EXPECT_NEAR(std::stod(read("energy.txt").substr(7)), energy, 1e-6 * energy);
}

}  // namespace
}  // namespace scree::testing
