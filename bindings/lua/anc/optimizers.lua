-- Minimising any function of bounded variables.
local core = require "anc.core"
local handle = require "anc.handle"

local optimizers = {}

local Optimizer = handle.class("optimizer", function(optimizer)
  local about = handle.describe(optimizer)
  local spent = ("%d of %d evaluations"):format(about.nfev, about.options.evaluations)
  return ("%s on %d variables, %s"):format(about.method, #about.bounds, spent)
end)

local function as_numbers(flags)
  if type(flags) ~= "table" then
    return flags
  end
  local numbers = {}
  for index, flag in ipairs(flags) do
    numbers[index] = flag == true and 1 or flag or 0
  end
  return numbers
end

--- `bounds` has {low, high} for each variable. Beside the method's options, it takes `method`.
function optimizers.Optimizer(bounds, options)
  options = handle.options(options)
  options.integer, options.log = as_numbers(options.integer), as_numbers(options.log)
  return handle.wrap(core.opt_create(handle.taken(options, "method"), bounds, options))
end

--- Why it has stopped, or false.
function Optimizer.getters.stopped(optimizer)
  local reason = handle.describe(optimizer).stopped
  return reason ~= "" and reason
end

function Optimizer.__newindex(optimizer, key, value)
  core.opt_set_option(optimizer._box, key, value)
end

--- A list of points, which is empty once it has stopped.
function Optimizer.methods:ask()
  return core.opt_ask(self._box)
end

function Optimizer.methods:tell(points, values)
  core.opt_tell(self._box, points, values)
end

local Minimum = {}

function Minimum.__tostring(found)
  return ("<anc minimum %g, from %d evaluations of %s>"):format(found.fun, found.nfev, found.method)
end

function Optimizer.methods:result()
  local found = core.opt_result(self._box)
  found.stopped = self.stopped
  return setmetatable(found, Minimum)
end

local function for_populations(objective)
  return function(points)
    local values = {}
    for index, point in ipairs(points) do
      values[index] = objective(point) or false
    end
    return values
  end
end

--- Asks, evaluates and tells until it stops. It takes `vectorized` and `progress`.
function Optimizer.methods:run(objective, options)
  options = handle.options(options)
  if (options.threads or 1) ~= 1 then
    handle.fail "a Lua objective runs on one thread; leave threads out"
  end
  if not handle.taken(options, "vectorized") and handle.is_callable(objective) then
    objective = for_populations(objective)
  end
  return setmetatable(core.opt_run(self._box, objective, options), Minimum)
end

function optimizers.minimize(objective, bounds, options)
  options = handle.options(options)
  local how = {}
  for _, name in ipairs { "vectorized", "progress", "threads" } do
    how[name] = handle.taken(options, name)
  end
  local optimizer <close> = optimizers.Optimizer(bounds, options)
  return optimizer:run(objective, how)
end

--- `search` takes a table with one combination and a `seed`. It gives a number, or a result of
-- minimize or tune.
function optimizers.grid_search(search, grid, options)
  if not handle.is_callable(search) or type(grid) ~= "table" or not next(grid) then
    handle.fail "give a function that runs a search, and a grid as {option = {values}}"
  end
  local names = { "seed" }
  for name in pairs(grid) do
    names[#names + 1] = name
  end
  local function trial(cells)
    local settings = {}
    for index, value in ipairs(cells[1]) do
      settings[names[index]] = math.tointeger(value) or value
    end
    local found = search(settings)
    return { type(found) == "table" and (found.fun or found.fitness) or found or false }
  end
  return handle.nest(core.grid_search(trial, names, grid, options))
end

return optimizers
