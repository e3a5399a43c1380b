// Runs a benchmark job in Chrono, with hard contact and its PSOR solver.

#include <chrono/collision/ChCollisionShapeBox.h>
#include <chrono/collision/ChCollisionShapeConvexHull.h>
#include <chrono/collision/bullet/BulletCollision/BroadphaseCollision/cbtDbvtBroadphase.h>
#include <chrono/physics/ChBodyEasy.h>
#include <chrono/physics/ChSystemNSC.h>
#include <chrono/solver/ChSolverPSOR.h>

#include <memory>

#include "harness.hpp"

namespace bench {
namespace {

chrono::ChVector3d to_chrono(const Triple& v) { return {v[0], v[1], v[2]}; }
Triple to_triple(const chrono::ChVector3d& v) { return {v.x(), v.y(), v.z()}; }

std::shared_ptr<chrono::ChBody> make_body(const Sphere& sphere, const Job& job,
                                          const std::shared_ptr<chrono::ChContactMaterial>& material) {
  if (job.grain.vertices.empty()) {
    return chrono_types::make_shared<chrono::ChBodyEasySphere>(sphere.radius, job.density, false, true,
                                                               material);
  }
  std::vector<chrono::ChVector3d> points;
  for (const Triple& vertex : job.grain.vertices) {
    points.push_back(to_chrono(vertex));
  }
  auto body = chrono_types::make_shared<chrono::ChBody>();
  if (job.grain.is_box) {
    body->AddCollisionShape(
        chrono_types::make_shared<chrono::ChCollisionShapeBox>(material, points.back() * 2));
  } else {
    body->AddCollisionShape(chrono_types::make_shared<chrono::ChCollisionShapeConvexHull>(material, points));
  }
  body->EnableCollision(true);
  body->SetMass(mass_of(sphere, job));
  body->SetInertiaXX(to_chrono(job.grain.moments) * body->GetMass());
  const auto [w, x, y, z] = sphere.orientation;
  body->SetRot(chrono::ChQuaterniond(w, x, y, z));
  return body;
}

class ChronoWorld {
 public:
  explicit ChronoWorld(const Job& job) : start_(job.spheres) {
    // Both defaults are absolute lengths, which at this grain size would slow Chrono fivefold.
    const double diameter = 2 * job.spheres.at(0).radius;
    chrono::ChCollisionModel::SetDefaultSuggestedEnvelope(0.05 * diameter);
    gDbvtMargin = 0;
    if (!job.grain.vertices.empty()) {
      chrono::ChCollisionModel::SetDefaultSuggestedMargin(0.01 * diameter);
    }

    system_.SetCollisionSystemType(chrono::ChCollisionSystem::Type::BULLET);
    system_.SetNumThreads(1, 1, 1);
    system_.SetGravitationalAcceleration({0, 0, -job.gravity});
    solver_->SetMaxIterations(job.iterations);
    solver_->SetTolerance(0);
    system_.SetSolver(solver_);

    const auto material = chrono_types::make_shared<chrono::ChContactMaterialNSC>();
    material->SetFriction(static_cast<float>(job.friction));
    material->SetRestitution(0);
    for (const Wall& wall : job.walls) {
      const auto body = chrono_types::make_shared<chrono::ChBodyEasyBox>(
          wall.size[0], wall.size[1], wall.size[2], job.density, false, true, material);
      body->SetPos(to_chrono(wall.centre));
      body->SetFixed(true);
      system_.AddBody(body);
    }
    for (const Sphere& sphere : job.spheres) {
      const auto body = make_body(sphere, job, material);
      body->SetPos(to_chrono(sphere.position));
      body->SetPosDt(to_chrono(sphere.velocity));
      body->SetAngVelParent(to_chrono(sphere.angular_velocity));
      system_.AddBody(body);
      bodies_.push_back(body);
    }
  }

  SolverWork advance(double step) {
    system_.DoStepDynamics(step);
    const std::uint64_t contacts = system_.GetNumContacts();
    return {contacts * solver_->GetIterations(), system_.GetTimerLSsolve()};
  }

  [[nodiscard]] std::vector<Sphere> spheres() const {
    std::vector<Sphere> now;
    for (std::size_t i = 0; i < bodies_.size(); ++i) {
      const chrono::ChBody& body = *bodies_[i];
      const chrono::ChQuaterniond turn = body.GetRot();
      now.push_back({to_triple(body.GetPos()),
                     start_[i].radius,
                     to_triple(body.GetPosDt()),
                     to_triple(body.GetAngVelParent()),
                     {turn.e0(), turn.e1(), turn.e2(), turn.e3()}});
    }
    return now;
  }

 private:
  std::vector<Sphere> start_;
  chrono::ChSystemNSC system_;
  std::shared_ptr<chrono::ChSolverPSOR> solver_ = chrono_types::make_shared<chrono::ChSolverPSOR>();
  std::vector<std::shared_ptr<chrono::ChBody>> bodies_;
};

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return bench::peer_main<bench::ChronoWorld>(argc, argv); }
