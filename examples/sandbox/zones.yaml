# Private hosted zones. Try:  peerage --sandbox examples/sandbox/zones.yaml plan
#
# shop asks for db.internal by tag, and the zone consents. It has a child of that zone already, which plan notes.
# The config gives tools.internal to every VPC that is tagged Env=prod.
# legacy was associated with db.internal by hand:  peerage --sandbox examples/sandbox/zones.yaml adopt 222222222222/db.internal
vpcs:
  - name: shop
    id: vpc-0a000001
    account: 111111111111
    cidr: 10.1.0.0/16
    tags: {Env: prod, "peerage:zones": 222222222222/db.internal}
  - {name: legacy, id: vpc-0a000002, account: 111111111111, region: eu-west-1, cidr: 10.2.0.0/16}
  - {name: data, id: vpc-0b000001, account: 222222222222, cidr: 10.3.0.0/16}

zones:
  - name: db.internal
    id: Z0DB
    account: 222222222222
    tags: {"peerage:allow": 111111111111}
    vpcs: [data, legacy]
  - {name: tools.internal, id: Z0TOOLS, account: 222222222222, vpcs: [data]}
  - {name: cache.db.internal, id: Z0CACHE, account: 111111111111, vpcs: [shop]}

config:
  version: 1
  hub: {account: 123456789012, region: us-east-1}
  regions: [us-east-1, eu-west-1]
  accounts: [111111111111, 222222222222]
  zones:
    - {zone: 222222222222/tools.internal, vpcs: [111111111111/Env=prod]}
