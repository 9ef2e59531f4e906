-- Every change of a job record, each one atomic and safe to repeat. ARGV[1] names the change; the rest are its
-- arguments. Times come from Redis's clock, so that the workers' clocks need not agree.
--
--   munseo:job:ID         hash, the record
--   munseo:waiting:LANE   queued ids, by when their message was last sent
--   munseo:leases         running ids, by when their worker counts as dead
--   munseo:tallies        counts and seconds of finished jobs

local clock = redis.call('TIME')
local now = string.format('%d.%06d', clock[1], clock[2])
local LEASES = 'munseo:leases'

local function job(id) return 'munseo:job:' .. id end
local function waiting(lane) return 'munseo:waiting:' .. lane end

local function owns(id, owner)
  local fields = redis.call('HMGET', job(id), 'state', 'owner')
  return fields[1] == 'running' and fields[2] == owner
end

local function requeue(id)
  local lane = redis.call('HGET', job(id), 'lane')
  redis.call('ZREM', LEASES, id)
  if lane then
    redis.call('HSET', job(id), 'state', 'queued', 'owner', '')
    redis.call('ZADD', waiting(lane), now, id)
  end
  return lane
end

local function close(id, state, outcome, bucket, seconds, ttl)
  local kind, lane, reply_to = unpack(redis.call('HMGET', job(id), 'kind', 'lane', 'reply_to'))
  redis.call('ZREM', LEASES, id)
  redis.call('ZREM', waiting(lane), id)
  local tally = table.concat({kind, state, bucket}, '|')
  redis.call('HINCRBY', 'munseo:tallies', tally .. '|jobs', 1)
  redis.call('HINCRBYFLOAT', 'munseo:tallies', tally .. '|seconds', seconds)
  if reply_to ~= '' then
    -- One file of an ingest: its coordinator stores the outcome in the destination.
    redis.call('DEL', job(id))
    redis.call('RPUSH', reply_to, id .. ' ' .. outcome)
    redis.call('EXPIRE', reply_to, 3600)
  else
    redis.call('HSET', job(id), 'state', state, 'outcome', outcome, 'finished', now)
    redis.call('HDEL', job(id), 'payload', 'intent')
    redis.call('EXPIRE', job(id), ttl)
    redis.call('PUBLISH', 'munseo:finished', id)
  end
end

local changes = {}

function changes.create(id, format_version, kind, lane, payload, fingerprint, reply_to, max_queued)
  local known = redis.call('HGET', job(id), 'fingerprint')
  if known then return known == fingerprint and 'known' or 'taken' end
  if max_queued ~= '' and redis.call('ZCARD', waiting(lane)) >= tonumber(max_queued) then return 'full' end
  redis.call('HSET', job(id), 'format_version', format_version, 'kind', kind, 'lane', lane, 'state', 'queued',
    'attempts', 0, 'created', now, 'payload', payload, 'fingerprint', fingerprint, 'reply_to', reply_to)
  redis.call('ZADD', waiting(lane), now, id)
  -- A coordinator that lives gives its files again; those of a dead one must not stay for ever.
  if reply_to ~= '' then redis.call('EXPIRE', job(id), 86400) end
  return 'new'
end

function changes.claim(id, owner, alone, lease, max_attempts, max_ingest_attempts)
  local state, kind, lane, attempts = unpack(redis.call('HMGET', job(id), 'state', 'kind', 'lane', 'attempts'))
  if not owns(id, owner) then
    if state ~= 'queued' then return false end
    attempts = tonumber(attempts)
    local limit = tonumber(kind == 'ingest' and max_ingest_attempts or max_attempts)
    if kind ~= 'ingest' and attempts == limit - 1 and alone == '0' then return 'run alone' end
    redis.call('HSET', job(id), 'state', 'running', 'owner', owner, 'started', now,
      'attempts', math.min(attempts + 1, limit), 'spent', attempts >= limit and 1 or 0)
    redis.call('ZREM', waiting(lane), id)
  end
  redis.call('ZADD', LEASES, now + lease, id)
  return redis.call('HMGET', job(id), 'kind', 'payload', 'intent', 'created', 'attempts', 'spent')
end

-- Takes ids and owners in turn, and returns the owners that have lost their job.
function changes.renew(lease, ...)
  local held, lost = {...}, {}
  for at = 1, #held, 2 do
    if owns(held[at], held[at + 1]) then
      redis.call('ZADD', LEASES, now + lease, held[at])
    else
      table.insert(lost, held[at + 1])
    end
  end
  return lost
end

function changes.note(id, owner, field, value)
  if not owns(id, owner) then return 0 end
  redis.call('HSET', job(id), field, value)
  return 1
end

function changes.finish(id, owner, ...)
  if owns(id, owner) then close(id, ...) end
end

function changes.cancel(id, bucket, ttl)
  local state, intent = unpack(redis.call('HMGET', job(id), 'state', 'intent'))
  if (state == 'queued' or state == 'running') and (intent or '') == '' then
    close(id, 'cancelled', '', bucket, 0, ttl)
  end
end

function changes.release(id, owner)
  if not owns(id, owner) then return false end
  redis.call('HINCRBY', job(id), 'attempts', -1)
  return requeue(id)
end

function changes.withdraw(id)
  redis.call('DEL', job(id))
  redis.call('ZREM', LEASES, id)
  redis.call('ZREM', waiting('bulk'), id)
end

-- Returns {id, lane} for each job that needs a new message: its worker died, or its message is nowhere to be found.
function changes.sweep(patience, recovered_queue, single_queue, bulk_queue)
  local found = {}
  for _, id in ipairs(redis.call('ZRANGEBYSCORE', LEASES, '-inf', now, 'LIMIT', 0, 1000)) do
    local lane = requeue(id)
    if lane then table.insert(found, {id, lane}) end
  end
  for lane, queue in pairs({single = single_queue, bulk = bulk_queue}) do
    if redis.call('EXISTS', recovered_queue, queue) == 0 then
      for _, id in ipairs(redis.call('ZRANGEBYSCORE', waiting(lane), '-inf', now - patience, 'LIMIT', 0, 1000)) do
        redis.call('ZREM', waiting(lane), id)
        if requeue(id) then table.insert(found, {id, lane}) end
      end
    end
  end
  return found
end

return changes[ARGV[1]](unpack(ARGV, 2))
