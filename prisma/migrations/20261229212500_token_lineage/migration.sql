ALTER TABLE "auth_token" ADD COLUMN "adminKey" TEXT, ADD COLUMN "makerName" TEXT, ADD COLUMN "parentId" TEXT;

UPDATE "auth_token" SET "makerName" = coalesce((SELECT name FROM "auth_user" WHERE id = "referenceId"), 'Admin token');
ALTER TABLE "auth_token" ALTER COLUMN "makerName" SET NOT NULL;

-- An agent's token used to stop when its maker was demoted. It no longer will, but one that has stopped must not come back.
UPDATE "auth_token" SET "expiresAt" = least("expiresAt", now())
WHERE metadata::json ->> 'agent' IS NOT NULL AND "referenceId" <> 'admin-token'
  AND NOT EXISTS (SELECT FROM "auth_user" WHERE id = "referenceId" AND role = 'admin');

-- Which token made which is known only from the audit log, whose actor is then "Owner (via NAME)". A token is linked where
-- just one earlier token of its owner ever had that name, and that one is still valid. Any other goes on by itself.
WITH made AS (
  SELECT arrival, "actorId", "actorName", subject AS name, details ->> 'tokenId' AS id
  FROM "audit_entry" WHERE action = 'token.created'
), link AS (
  SELECT child.id, min(parent.id) AS "parentId"
  FROM made child JOIN made parent ON parent."actorId" = child."actorId" AND parent.arrival < child.arrival
    AND right(child."actorName", length(parent.name) + 7) = ' (via ' || parent.name || ')'
  GROUP BY child.id HAVING count(*) = 1
)
UPDATE "auth_token" token SET "parentId" = parent.id
FROM link JOIN "auth_token" parent ON parent.id = link."parentId"
WHERE token.id = link.id AND (parent."expiresAt" IS NULL OR parent."expiresAt" > now());

CREATE INDEX "auth_token_parentId_idx" ON "auth_token"("parentId");
