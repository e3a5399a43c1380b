// Runs a benchmark job in Bullet, in double precision with its sequential impulse solver.

#include <btBulletDynamicsCommon.h>

#include <cmath>
#include <map>
#include <memory>

#include "harness.hpp"

namespace bench {
namespace {

btVector3 to_bullet(const Triple& v) { return {v[0], v[1], v[2]}; }
Triple to_triple(const btVector3& v) { return {v.x(), v.y(), v.z()}; }

class MeteredSolver : public btSequentialImpulseConstraintSolver {
 public:
  SolverWork work;

 protected:
  btScalar solveSingleIteration(int iteration, btCollisionObject** bodies, int body_count,
                                btPersistentManifold** manifolds, int manifold_count,
                                btTypedConstraint** constraints, int constraint_count,
                                const btContactSolverInfo& settings, btIDebugDraw* drawer) override {
    const auto start = std::chrono::steady_clock::now();
    const btScalar residual = btSequentialImpulseConstraintSolver::solveSingleIteration(
        iteration, bodies, body_count, manifolds, manifold_count, constraints, constraint_count, settings,
        drawer);
    work.seconds += seconds_since(start);
    work.contact_updates += m_tmpSolverContactConstraintPool.size();
    return residual;
  }
};

/// Pools for every near pair; past their end Bullet would fall back on the heap.
btDefaultCollisionConstructionInfo pools_for(const Job& job) {
  btDefaultCollisionConstructionInfo pools;
  pools.m_defaultMaxPersistentManifoldPoolSize = 10 * static_cast<int>(job.spheres.size());
  pools.m_defaultMaxCollisionAlgorithmPoolSize = pools.m_defaultMaxPersistentManifoldPoolSize;
  return pools;
}

/// The default margin is an absolute length, larger than these grains. A hull's lies outside it, and so hides
/// that much penetration.
std::unique_ptr<btConvexShape> shape_of(const Grain& grain, double radius) {
  const double margin = 0.01 * radius;
  if (grain.is_box) {
    auto box = std::make_unique<btBoxShape>(to_bullet(grain.vertices.back()));
    box->setMargin(margin);
    return box;
  }
  auto hull =
      std::make_unique<btConvexHullShape>(grain.vertices[0].data(), grain.vertices.size(), sizeof(Triple));
  hull->setMargin(margin);
  hull->recalcLocalAabb();  // Or its bounding box would keep the default margin.
  return hull;
}

class BulletWorld {
 public:
  // Bullet multiplies the friction values of the two bodies.
  explicit BulletWorld(const Job& job)
      : start_(job.spheres), friction_(std::sqrt(job.friction)), configuration_(pools_for(job)) {
    // An absolute length, too large for these grains.
    gDbvtMargin = 0;
    world_.setGravity({0, 0, -job.gravity});
    world_.getSolverInfo().m_numIterations = job.iterations;
    world_.getSolverInfo().m_solverMode |= SOLVER_USE_2_FRICTION_DIRECTIONS;

    for (const Wall& wall : job.walls) {
      boxes_.push_back(std::make_unique<btBoxShape>(to_bullet(wall.size) / 2));
      add_body(*boxes_.back(), 0, wall.centre);
    }
    if (!job.grain.vertices.empty()) {
      grain_ = shape_of(job.grain, job.spheres.at(0).radius);
    }
    for (const Sphere& sphere : job.spheres) {
      btConvexShape& shape =
          grain_ ? *grain_ : balls_.try_emplace(sphere.radius, sphere.radius).first->second;
      const double mass = mass_of(sphere, job);
      btRigidBody& body = add_body(shape, mass, sphere.position);
      if (grain_) {
        const auto [w, x, y, z] = sphere.orientation;
        body.setMassProps(mass, mass * to_bullet(job.grain.moments));
        body.setCenterOfMassTransform(btTransform(btQuaternion(x, y, z, w), to_bullet(sphere.position)));
      }
      body.setLinearVelocity(to_bullet(sphere.velocity));
      body.setAngularVelocity(to_bullet(sphere.angular_velocity));
      body.setActivationState(DISABLE_DEACTIVATION);
    }
  }

  SolverWork advance(double step) {
    solver_.work = {};
    world_.stepSimulation(step, 0);
    return solver_.work;
  }

  [[nodiscard]] std::vector<Sphere> spheres() const {
    std::vector<Sphere> now;
    for (std::size_t i = 0; i < start_.size(); ++i) {
      const btRigidBody& body = *bodies_[boxes_.size() + i];
      const btQuaternion turn = body.getOrientation();
      now.push_back({to_triple(body.getCenterOfMassPosition()),
                     start_[i].radius,
                     to_triple(body.getLinearVelocity()),
                     to_triple(body.getAngularVelocity()),
                     {turn.w(), turn.x(), turn.y(), turn.z()}});
    }
    return now;
  }

 private:
  btRigidBody& add_body(btCollisionShape& shape, double mass, const Triple& position) {
    btVector3 inertia;
    shape.calculateLocalInertia(mass, inertia);
    btRigidBody::btRigidBodyConstructionInfo description(mass, nullptr, &shape, inertia);
    description.m_startWorldTransform.setOrigin(to_bullet(position));
    description.m_friction = friction_;
    bodies_.push_back(std::make_unique<btRigidBody>(description));
    world_.addRigidBody(bodies_.back().get());
    return *bodies_.back();
  }

  std::vector<Sphere> start_;
  double friction_;
  std::unique_ptr<btConvexShape> grain_;
  std::vector<std::unique_ptr<btBoxShape>> boxes_;
  std::map<double, btSphereShape> balls_;  ///< By radius.
  std::vector<std::unique_ptr<btRigidBody>> bodies_;
  btDefaultCollisionConfiguration configuration_;
  btCollisionDispatcher dispatcher_{&configuration_};
  btDbvtBroadphase broadphase_;
  MeteredSolver solver_;
  btDiscreteDynamicsWorld world_{&dispatcher_, &broadphase_, &solver_, &configuration_};
};

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return bench::peer_main<bench::BulletWorld>(argc, argv); }
