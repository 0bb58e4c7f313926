-- Scores.
local core = require "anc.core"
local handle = require "anc.handle"

local metrics = {}

local Scorer = handle.class("scorer", function(scorer)
  return ("%s against %d frames at %d Hz"):format(scorer.names, scorer.frames, scorer.rate)
end)

function metrics.Scorer(clean, rate, names, options)
  if type(names) == "table" then
    local joined, text = pcall(table.concat, names, " ")
    names = joined and text or handle.fail "names must be a string, or a list of strings"
  end
  return handle.wrap(core.metric_create(clean, rate, names, options))
end

local AXES = { times = true, bands = true }

local function only_channel(values)
  if type(values[1]) == "number" then
    return values[1]
  end
  for point, row in ipairs(values) do
    values[point] = row[1]
  end
  return values
end

--- Gives {name = value}; with several channels, each value is a list with one for each.
function Scorer.methods:score(degraded)
  local scores = core.metric_score(self._box, degraded)
  if self.channels == 1 then
    for name, values in pairs(scores) do
      scores[name] = AXES[name] and values or only_channel(values)
    end
  end
  return scores
end

function metrics.score(clean, degraded, rate, names, options)
  local scorer <close> = metrics.Scorer(clean, rate, names, options)
  return scorer:score(degraded)
end

return metrics
