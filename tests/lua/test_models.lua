-- Models and training.
local anc = require "anc"
local support = require "support"

local tests = {}

local NOISE = anc.noise("pink", 1)
local PLANT = anc.Plant({ 0, 0, 0, 0.5 }, { 0, 1 }, 16000)

tests["a hybrid starts as the filter that cancels, and its controller plays its run"] = function()
  local model = anc.Model("hybrid", { taps = 8 })
  local history = anc.train(model, PLANT, NOISE, { steps = 3, batch = 2, validation = NOISE })
  support.equal(history.validation_steps, { 0, 3 })
  assert(#history.loss == 3 and history.validation[2] < -35 and tostring(history):find "3 steps")
  support.equal(model:run({ 1, 0, 0, 0 })[3], -0.5, 1e-3)
  local controller = anc.Controller("neural", PLANT, { model = model })
  assert(anc.simulate(PLANT, controller, NOISE).nmse[1] < -35)
end

tests["weights are read and set by name"] = function()
  local model = anc.Model("crn", { width = 1 })
  model.weights = { gain = { 0.25 } }
  support.equal(model.weights.gain, { 0.25 })
  assert(model.lookahead == 320 and model.parameters > 30000)
  local good, problem = pcall(anc.train, model, PLANT, NOISE, { stepz = 1 })
  assert(not good and problem:find "steps")
  assert(anc.Model.bundled().name == "hybrid")
end

tests["a sampler gives the same batch again, and a gradient for each trained tensor"] = function()
  local sampler =
    anc.Sampler(support.plant(), support.white(400), { batch = 2, clip_seconds = 0.02 })
  support.equal(sampler:draw(3).reference.shape, { 2, 320, 1 })
  support.equal(sampler:draw(3).reference, sampler:draw(3).reference)
  local model = anc.Model("hybrid", { layers = 1, taps = 8, layer_taps = 4 })
  local loss, gradients = sampler:gradients(model)
  support.equal(loss, 0, 3) -- an untrained filter is faint, and changes little
  support.equal(gradients["filters.0"].shape, { 1, 4, 8 })
  support.equal(gradients.loss, nil)
end

return tests
