-- Networks, and their training.
local core = require "anc.core"
local handle = require "anc.handle"
local noises = require "anc.noises"

local models = {}

local Model = handle.class("model", function(model)
  local summary = "%s of %d parameters, look-ahead %d"
  return summary:format(model.name, model.parameters, model.lookahead)
end)

local Sampler = handle.class("sampler", function(sampler)
  return ("%d clips of %g s"):format(sampler.batch, sampler.clip_seconds)
end)

--- anc.Model(name, options) makes one, and anc.Model.bundled() gives the one that is trained.
models.Model = setmetatable({}, {
  __call = function(_, name, options)
    return handle.wrap(core.model_create(name, options))
  end,
})

function models.Model.bundled()
  return handle.wrap(core.model_bundled())
end

function Model.getters.weights(model)
  return core.model_weights(model._box)
end

function Model.__newindex(model, key, value)
  if key ~= "weights" then
    handle.fail("a model's %s cannot be set; make a new one", key)
  end
  core.model_set_weights(model._box, value)
end

function Model.methods:run(reference, options)
  return core.model_run(self._box, reference, options).output
end

--- The batches that `train` learns from.
function models.Sampler(plants, noise, options)
  local boxes, recordings = noises.plants_and_recordings(plants, noise)
  return handle.wrap(core.sampler_create(boxes, recordings, options))
end

function Sampler.methods:draw(step)
  return core.sampler_draw(self._box, step)
end

--- Gives a model's loss on a step's batch, and {name = gradient}.
function Sampler.methods:gradients(model, step, options)
  local found = core.train_gradients(handle.box(model), self._box, step or 0, options)
  local gradients = {}
  for name, gradient in pairs(found) do
    gradients[name:match "^gradients%.(.*)" or name] = name ~= "loss" and gradient or nil
  end
  return found.loss, gradients
end

local History = {}

function History.__tostring(history)
  local steps = #history.loss
  local last = steps > 0 and (": NMSE %.2f dB"):format(history.nmse) or ""
  return ("<anc history of %d steps%s, look-ahead %d>"):format(steps, last, history.lookahead)
end

--- Trains in place. Also takes `validation`, which is more noise, and `checkpoint`, a file.
function models.train(model, plants, noise, options)
  options = handle.options(options)
  local drawing = {}
  for name in pairs(handle.nest(core.catalog_describe("call", "sampler")).options) do
    drawing[name] = handle.taken(options, name)
  end
  local validation = handle.taken(options, "validation")
  local checkpoint = handle.taken(options, "checkpoint")
  local clips <close> = models.Sampler(plants, noise, drawing)
  local checks <close> = validation and models.Sampler(plants, validation, drawing)
  local boxes = { handle.box(model), clips._box, checks and checks._box or nil }
  return setmetatable(core.train(boxes[1], boxes[2], boxes[3], checkpoint, options), History)
end

return models
